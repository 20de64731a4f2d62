from stoicgen.cli.app import main

main()
