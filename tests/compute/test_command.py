"""`tickwork kernel`, and `tickwork check` of a .cu file."""

import json

import numpy as np
import pytest

from tickwork.ops.cli import main

SOURCE = """\
__global__ void scale(const float* a, float* out, float by, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width) out[y * width + x] = a[y * width + x] * by * (1 + 1);
}
"""
RUN = "kernel run scale.cu --grid 2,3 --block 4 --args in.npz --out out.npz"
A = np.arange(21).reshape(3, 7)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scale.cu").write_bytes(SOURCE.replace("\n", "\r\n").encode("utf-8-sig"))
    give()
    return tmp_path


def give(**changed):
    arrays = {"a": A, "out": np.zeros((3, 7)), "by": 1.5, "width": 7, "note": [4]} | changed
    np.savez("in.npz", **{name: value for name, value in arrays.items() if value is not None})


@pytest.mark.parametrize("backend", ["wasm", "gpu"])
def test_it_runs_on_the_arrays_of_a_file(backend, capsys):
    assert main([*RUN.split(), "--backend", backend, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["written"] == ["out"]
    with np.load("out.npz") as out:
        assert (out["out"].dtype, out["out"].tolist()) == (np.float32, (A * 3).tolist())
        assert (out["a"].tolist(), out["note"].tolist()) == (A.tolist(), [4])


def test_a_fault_names_the_line_and_writes_nothing(folder, capsys):
    give(a=np.zeros(20))
    assert main(RUN.split()) == 1
    said = capsys.readouterr().err
    assert "scale.cu:3" in said and "20" in said and "thread" in said
    assert not (folder / "out.npz").exists()


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"by": None}, "needs 'by'"),
        ({"width": 1.5}, "cannot hold 1.5"),
        ({"a": np.array(["text"])}, "array of numbers"),
    ],
)
def test_wrong_arguments_are_explained(changed, said, capsys):
    give(**changed)
    assert main(RUN.split()) == 2
    assert said in capsys.readouterr().err


def test_a_file_that_is_no_archive_of_numbers_is_refused(folder, capsys):
    np.savez("in.npz", a=np.array([{}]))
    assert main(RUN.split()) == 2
    (folder / "in.npz").write_text("1, 2, 3")
    assert main(RUN.split()) == 2
    assert capsys.readouterr().err.count("numpy.savez") == 2


@pytest.mark.parametrize(
    ("form", "mark"), [("ir", "scale"), ("wat", "f32x4.mul"), ("wgsl", "@workgroup_size")]
)
def test_it_prints_each_form(form, mark, capsys):
    assert main(["kernel", "print", "scale.cu", "--as", form]) == 0
    assert mark in capsys.readouterr().out


def test_check_compiles_it(folder, capsys):
    assert main(["check", "scale.cu"]) == 0
    assert "kernel scale" in capsys.readouterr().out
    (folder / "scale.cu").write_text(SOURCE.replace("* by", "* bye"))
    assert main(["check", "scale.cu"]) == 2
    assert "scale.cu:3:" in capsys.readouterr().err
