import pytest
from typer.testing import CliRunner

from training.cli.readback import app


@pytest.mark.parametrize(
    ("command", "option", "named", "theirs"),
    [("evaluate", "--errors", "day.db", "day.db"), ("finetune", "--out", "", "model.safetensors")],
)
def test_a_file_that_is_there_is_refused_before_the_work(tmp_path, command, option, named, theirs):
    (pairs := tmp_path / "pairs.tsv").write_text(
        "instruction\treadback\nFinnair 62 climb FL90\tclimb to FL90, Finnair 62"
    )
    (tmp_path / theirs).write_bytes(b"theirs")
    result = CliRunner().invoke(app, [command, str(pairs), option, str(tmp_path / named)])
    assert "already" in str(result.exception)
    assert (tmp_path / theirs).read_bytes() == b"theirs"
