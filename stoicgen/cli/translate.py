from typer import Typer

from stoicgen.cli import translate_eval, translate_run, translate_train

app = Typer(help="Train encoder-decoder translators, and use them.", rich_markup_mode=None, no_args_is_help=False)
app.command("train")(translate_train.train)
app.command("run")(translate_run.run)
app.command("eval")(translate_eval.evaluate)
