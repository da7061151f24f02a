"""The `predict` command."""

from typing import Any

import click

from svmopt.cli import options


@click.command()
@click.argument("model", type=options.PATH)
@options.data_argument
@click.option(
    "--output",
    "-o",
    type=options.PATH,
    help="Write the predictions to this file, as CSV unless --format says otherwise.",
)
@options.table_options
@options.parsing_options
def predict(**given: Any) -> None:
    """Classify the rows of DATA with a saved MODEL."""
    from svmopt.cli import output
    from svmopt.datasets.saved import load_model
    from svmopt.files import write_text
    from svmopt.report.as_json import score_object
    from svmopt.report.tables import render
    from svmopt.report.text import describe_score

    output.check_outputs(given)
    model = load_model(given["model"])
    lines, labels, decisions, score, notes = model.predict(given["data"], **options.parsing(given))
    output.say_notes(notes, given)
    records = [
        {"row": line, "prediction": label, "decision": value}
        for line, label, value in zip(lines.tolist(), labels, decisions.tolist())
    ]
    if given["output"]:
        write_text(given["output"], render(records, "csv" if given["form"] == "text" else given["form"]))
    if given["as_json"]:
        output.print_json({"rows": lines, "predictions": labels, "decisions": decisions, "score": score_object(score)})
        return
    if given["output"]:
        click.echo(f"wrote {given['output']}: {len(records)} rows")
    else:
        output.print_table(records, given)
    if score:
        click.echo(
            "\n" + describe_score("test", score, model.encoding.classes), nl=False, err=not output.is_prose(given)
        )
