"""The main job, from class folders to labels, through the command line."""

import json

import pytest

from skelrec.synthetic import synthetic_motion
from skelrec_cli.app import main
from training_data import tiny_flags
from writers import write_skeleton

ACTIONS = ("jog", "raise arms", "sit down")


def test_prepare_pretrain_probe_export_classify(tmp_path, capsys):
    def skelrec(*arguments, note=""):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert stopped.value.code == 0
        assert note in printed.err if note else not printed.err
        return printed.out

    folder, prepared, run, model = (tmp_path / name for name in ("own", "set.npz", "run", "m.onnx"))
    for seed, action in enumerate(ACTIONS * 10):
        (folder / action).mkdir(parents=True, exist_ok=True)
        write_skeleton(folder / action / f"{seed}.skeleton", synthetic_motion(action, seed)[::3])

    skelrec("prepare", folder, "-o", prepared, note="no frame rate is stated")
    flags = [*tiny_flags("asymmetric"), "--set", "width=48", "--set", "frames=16"]
    skelrec("pretrain", prepared, "--method", "asymmetric", "-o", run, *flags)
    probed = json.loads(skelrec("probe", run, "--json"))
    assert probed["top1"] > 80

    exported = json.loads(skelrec("export", run, "-o", model, "--json"))
    assert exported["classes"] == len(ACTIONS) and exported["training"]["probe"] == "linear"
    files = [folder / name for name in probed["predictions"]]
    lines = skelrec(
        "classify", *files, "--model", model, "--json", note="no frame rate"
    ).splitlines()
    found = [json.loads(line)["top"][0]["label"] for line in lines]
    assert found == list(probed["predictions"].values())

    report = skelrec("export", run, "-o", model, "--int8", note="stays float32")
    assert f"on {len(files)} test clips" in report
    assert f"float32  {probed['top1']:.1f}" in report
