import math
import re

import pytest
from manual.pages import text_of
from msgspec import structs

from tickwork.launch import profile as profiles
from tickwork.launch.profile import load_profile
from tickwork.messages.errors import ContentError

JOB = '[services.job]\nkind = "source"\n'


@pytest.fixture
def load(tmp_path):
    def written(text, name="mine.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_profile(str(tmp_path / name))

    return written


def test_the_built_in_profiles():
    desktop, offscreen, server = map(load_profile, ("desktop", "offscreen", "server"))
    assert list(desktop.services) == list(offscreen.services)
    assert offscreen.services["render"].options == {"target": "offscreen"}
    placements = {name: spec.placement for name, spec in server.services.items()}
    assert placements == {"compute": "inline", "script": "inline"}


def test_which_service_computes(load):
    def computing(text):
        return [name for name, spec in load(text).services.items() if spec.computes]

    base, ours = 'extends = "server"\n', f'handler = "{profiles.COMPUTE_HANDLER}"'
    assert computing(f'{base}services.compute.command = "faster"') == ["compute"]
    assert computing(f'{base}[services.compute]\nkind = "source"\ncommand = "mine"') == []
    assert computing(f'[services.sums]\nkind = "lockstep"\n{ours}') == ["sums"]
    with pytest.raises(ContentError, match="compute runs the kernels already"):
        load(f'{base}[services.sums]\nkind = "lockstep"\n{ours}')


def test_tables_merge_and_false_removes(load):
    changes = "render.options.vsync = false\naudio = false\nnever_there = false"
    services = load(f'extends = "offscreen"\n[services]\n{changes}').services
    assert list(services) == ["compute", "script", "render", "input"]
    assert services["render"].options == {"target": "offscreen", "vsync": False}


def test_paths_start_from_the_file_that_names_them(load, tmp_path):
    load(f'{JOB}handler = "job.py:Job"', "base/base.toml")
    job = load('extends = "base/base.toml"\nservices.job.command = "./job \'a b\'"').services["job"]
    assert job.handler == f"{tmp_path}/base/job.py:Job"
    assert (job.placement, job.command, job.directory) == (
        "command",
        ["./job", "a b"],
        str(tmp_path),
    )


def test_a_file_saved_on_windows(load):
    assert load(b"\xef\xbb\xbf[kernel]\r\nsilence_s = inf\r\n").kernel.silence_s == math.inf


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[clock", "not valid TOML"),
        ("x = 1".encode("utf-16"), "Save it as UTF-8"),
        ("[clok]", "Did you mean 'clock'?"),
        ("clock.rate = 0", "clock.rate: Expected `int` >= 1"),
        ("kernel.silence_s = nan", "kernel.silence_s"),
        ('extends = "mine.toml"', "in a circle"),
        ('extends = "desktp"', "Did you mean 'desktop'?"),
        ("extends = 3", "extends: Expected `str`"),
        ("services = 3", "services: Expected `object`"),
        ("services.job = 3", "services.job: Expected `object`"),
        (JOB, 'services.job: the placement "process" needs `handler'),
        (f'{JOB}placement = "inlin"', "services.job.placement: 'inlin' is not a choice"),
        (f'{JOB}handler = "a:B"\nsilense_s = 1', "services.job: there is no setting 'silense_s'"),
        (f'{JOB}command = "a \'b"', "No closing quotation"),
        (f'{JOB}command = "a"\ndirectory = 3', "services.job.directory"),
        (f'{JOB}command = "a"\noptions.n = {2**70}', "64 bits"),
        (f'{JOB}placement = "remote"', "needs a [listen] table"),
        ('extends = "server"\nservices.script.optional = true', "cannot be optional"),
        (f'{JOB.replace("job", "My_Job")}command = "a"', "services.My_Job: a name is"),
        (f'{JOB.replace("job", "host")}command = "a"', "services.host: that name is taken"),
        ('[listen]\naddress = "tcp://127.0.0.1:1"\nkey = "k"\nallow = []', "listen.allow"),
    ],
)
def test_a_mistake_is_told_with_its_file_and_place(load, text, told):
    with pytest.raises(ContentError, match=re.escape(told)) as caught:
        load(text)
    assert "mine.toml" in str(caught.value)


def test_every_setting_is_in_the_manual():
    page = text_of("running") + text_of("split")
    for table in (profiles.KernelSpec, profiles.ServiceSpec, profiles.Listen, profiles.Clock):
        assert not [field.name for field in structs.fields(table) if f"`{field.name}`" not in page]
