import pytest

from edgesat.errors import ParameterError
from edgesat.support import memory

MB = 10**6


@pytest.mark.parametrize(
    ("line", "folder", "limit", "use", "cache"),
    [
        ("0::/job/step", "job", "memory.max", "memory.current", "inactive_file"),
        ("0::/outside/the/container", "", "memory.max", "memory.current", "inactive_file"),
        ("4:memory:/job", "memory/job", *memory._CGROUP_FILES["memory"]),
    ],
)
def test_a_containers_limit_is_seen(tmp_path, monkeypatch, line, folder, limit, use, cache):
    (tmp_path / "cgroup").write_text(f"1:cpu:/\n{line}\n")
    (tmp_path / folder / "step").mkdir(parents=True)
    (tmp_path / folder / "step" / limit).write_text("max\n")
    for name, text in {limit: 300 * MB, use: 250 * MB, "memory.stat": f"{cache} {50 * MB}"}.items():
        (tmp_path / folder / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.free_memory() == 100 * MB
    memory.require_memory(99 * MB, "this")
    with pytest.raises(ParameterError, match=r"this would need about 0\.2 GB .* 0\.1 GB is free"):
        memory.require_memory(200 * MB, "this")
