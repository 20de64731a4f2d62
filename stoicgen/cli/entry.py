"""Where the command starts. It imports nothing until it can end quietly on Ctrl-C."""


def main() -> None:
    try:
        from stoicgen.cli import app

        app.main()
    except BaseException as error:
        if is_interrupt(error):
            raise SystemExit(130) from None
        raise


def is_interrupt(error: BaseException | None) -> bool:
    """An import that is interrupted may raise an error of its own instead."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or is_interrupt(error.__context__))
