from stoicgen.cli.entry import main

main()
