"""The shipped image and Compose file, run by Podman on stand-ins for the public images."""

import json
import re
import secrets
import shutil
import sys
from contextlib import suppress

import httpx
import pytest
import yaml

from evaluator.benchmarks import BENCHMARKS
from tests.deployment.stand_ins import copy_project, images, needs, run
from tests.reference import pinned
from tests.support.api import Api
from tests.support.files import PROJECT, answers, jsonl
from tests.support.machine import wait_until
from tests.support.servers import free_port

pytestmark = [pytest.mark.sweep, pytest.mark.embedded, needs("podman", "runc", "mmdebstrap")]
NAME = "leaderboard-test"
_TEAMS_FILE = [
    {"benchmark": {"packages": ["six"]}},
    {
        "task_id": "team/text",
        "prompt": "import six\ndef as_text(raw):\n",
        "entry_point": "as_text",
        "canonical_solution": "    return six.ensure_text(raw)\n",
        "test": "def test_file(tmp_path):\n"
        "    (tmp_path / 'a').write_text('x')\n"
        "    assert as_text((tmp_path / 'a').read_bytes()) == 'x'\n",
    },
]
# It runs beside the run worker, and solves every second problem.
_PROVIDER = """
import sys, time
sys.path.insert(0, "/tmp")
from tests.support import http_server, provider
class OnItsPort(http_server._Server):
    def __init__(self, address, handler): super().__init__(("127.0.0.1", 9000), handler)
http_server._Server = OnItsPort
with provider.mock_provider(): time.sleep(900)
"""


@pytest.fixture(scope="module")
def stand_ins():
    return images()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("project")).chmod(0o755)
    return copy_project(folder)


def built(project, stand_ins, target):
    base = f"--build-arg=BASE_IMAGE={stand_ins['BASE_IMAGE']}"
    options = ["--network=host", "--ignorefile=deploy/Dockerfile.dockerignore", base]
    options += [f"--target={target}", f"--tag={NAME}-{target}", "--file=deploy/Dockerfile"]
    run("podman", "build", *options, ".", cwd=project)
    return f"{NAME}-{target}"


@pytest.fixture(scope="module")
def image(project, stand_ins):
    return built(project, stand_ins, "python")


def as_podman_spells(option):
    """Podman before 5 knows Docker's `systempaths=unconfined` only by its own name."""
    return option.replace("systempaths=unconfined", "unmask=ALL")


def in_a_worker(project, image, *command, seccomp=None, options=(), check=True):
    """With the worker's settings from the Compose file, or else with only that seccomp profile."""
    worker = yaml.safe_load((project / "deploy/compose.yaml").read_text())["services"]["worker"]
    assert (worker["cap_drop"], worker["read_only"]) == (["ALL"], True)
    security = ["no-new-privileges", f"seccomp={seccomp}"] if seccomp else worker["security_opt"]
    return run(
        *("podman", "run", "--rm", "--cap-drop=ALL", "--read-only", "--tmpfs=/tmp", "--init"),
        *(f"--security-opt={as_podman_spells(option)}" for option in security),
        *(f"--pids-limit={worker['pids_limit']}", f"--volume={project}:/checkout:ro"),
        *("--workdir=/checkout", *options, f"--entrypoint={command[0]}", image, *command[1:]),
        cwd=project / "deploy",
        check=check,
    )


@pytest.fixture(scope="module")
def stack(project, stand_ins, image):
    """Yields the site's address."""
    deploy, port = project / "deploy", free_port()
    url = f"http://127.0.0.1:{port}"
    variables = stand_ins | {"LEADERBOARD_URL": url, "WEB_PORT": port}
    for secret in ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "LEADERBOARD_SECRET_KEY"):
        variables[secret] = secrets.token_hex(32)
    (deploy / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    (deploy / "settings.env").write_text("LEADERBOARD_FETCH_CATALOGUE=0\n")
    (deploy / "providers.env").write_text(
        "LEADERBOARD_PROVIDER_LOCAL_URL=http://127.0.0.1:9000/v1\n"
    )
    settings = yaml.safe_load(as_podman_spells((deploy / "compose.yaml").read_text()))
    for service in settings["services"].values():
        service.pop("depends_on", None)  # Podman 4.3 cannot follow it, so the order is kept below.
    (deploy / "podman.yaml").write_text(json.dumps(settings))
    compose = [
        sys.executable,
        "-m",
        "podman_compose",
        "--in-pod=false",
        "-p",
        NAME,
        "-f",
        "podman.yaml",
    ]
    for service in ("prepare", "web", "worker", "run-worker", "sweeper"):
        run("podman", "tag", image, f"{NAME}_{service}")
    try:
        up = [*compose, "up", "--detach", "--no-build"]
        run(*up, "postgres", "redis", cwd=deploy)
        is_ready = ["podman", "healthcheck", "run", f"{NAME}_postgres_1"]
        wait_until(lambda: run(*is_ready, check=False).returncode == 0, 60, every=1)
        run(*up, "prepare", cwd=deploy)
        assert run("podman", "wait", f"{NAME}_prepare_1").stdout == "0\n", logs_of("prepare")
        run(*up, "web", "worker", "run-worker", "sweeper", cwd=deploy)

        def serves():
            with suppress(httpx.TransportError):
                return httpx.get(f"{url}/healthz", trust_env=False).is_success

        wait_until(serves, 90, every=1)
        yield url
        assert "Traceback" not in "".join(map(logs_of, settings["services"]))
    finally:
        print(*map(logs_of, settings["services"]))
        run(*compose, "down", "--volumes", "--timeout=3", cwd=deploy, check=False)


def logs_of(service):
    return run("podman", "logs", f"{NAME}_{service}_1", check=False).stderr


def manage(*arguments):
    return run(
        "podman", "exec", f"{NAME}_web_1", "humaneval-leaderboard", *arguments
    ).stdout.strip()


@pytest.fixture(scope="module")
def api(stack):
    return Api(stack, manage("create_token", "admin"))


def score_of(api, key):
    return api.wait_until_done(key)["scores"][0]["pass_at_k"]["1"]


def test_the_stand_in_has_python(stand_ins):
    version = run("podman", "run", "--rm", stand_ins["BASE_IMAGE"], "python3", "-V").stdout
    assert version.startswith("Python 3.11")


def test_the_image_does_not_run_as_root(project, image):
    assert in_a_worker(project, image, "id", "-u").stdout == "10001\n"


def test_an_upload_is_scored(api):
    assert score_of(api, api.submit(jsonl(answers(range(41))), model="A quarter")) == 0.25


def test_a_teams_benchmark_with_a_package_is_scored(stack, api):
    with httpx.Client(base_url=stack, follow_redirects=True, trust_env=False) as admin:
        admin.get(manage("login_link", "admin"))
        form = admin.get("/benchmarks/new/").text
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[1]
        fields = {"csrfmiddlewaretoken": token, "name": "team", "title": "Team"}
        admin.post("/benchmarks/new/", data=fields, files={"file": jsonl(_TEAMS_FILE)})
        wait_until(lambda: "six==" in admin.get("/benchmarks/team/").text, 120, every=1)
    bodies = ["    return raw.decode()\n", "    return raw\n"]
    samples = jsonl({"task_id": "team/text", "completion": body} for body in bodies)
    assert score_of(api, api.submit(samples, model="Half", benchmark="team")) == 0.5


def test_a_mock_run_is_scored(api):
    runner, tests = f"{NAME}_run-worker_1", "tests/__init__.py tests/support"
    copy = f"tar -c {tests} | podman exec -i {runner} tar -x -C /tmp"
    run("sh", "-c", copy, cwd=PROJECT)
    run("podman", "exec", "--detach", runner, "python", "-c", _PROVIDER)
    started = api.http.post("/runs", json={"provider": "local", "model": "mock"})
    assert started.status_code == 202, started.text
    status = f"/runs/{started.json()['id']}"
    key = wait_until(lambda: api.http.get(status).json()["submission"], 120, every=1)
    assert score_of(api, key) == 0.5


def test_the_confinement_suite_passes_in_a_worker(project, image):
    tools = re.findall(
        r"^(?:pytest[\w-]*|hypothesis|psutil)==\S+",
        (project / "requirements-dev.txt").read_text(),
        re.M,
    )
    recipe = f"FROM {image}\nUSER 0\nRUN pip install {' '.join(tools)}\nUSER 10001\n"
    run("podman", "build", "--network=host", f"--tag={NAME}-tests", "-", input=recipe)
    suite = ["pytest", "-q", "-p", "no:cacheprovider", "-m", "not sweep", "tests/evaluator/sandbox"]
    (project / ".cache/toolchains").mkdir(parents=True, exist_ok=True)
    done = in_a_worker(project, f"{NAME}-tests", *suite, options=["--env=FAIL_ON_SKIP=1"])
    print(done.stdout)
    assert re.search(r"\d+ passed", done.stdout)


def test_with_a_profile_like_dockers_own_it_judges_humaneval_and_names_the_rest(project, image):
    profile = json.loads((project / "deploy/worker-seccomp.json").read_text())
    no_namespaces = {"index": 0, "value": 0x7E020000, "valueTwo": 0, "op": "SCMP_CMP_MASKED_EQ"}
    profile["syscalls"][0] |= {"names": ["clone"], "args": [no_namespaces]}
    (strict := project / "strict.json").write_text(json.dumps(profile))
    (project / "quarter.jsonl").write_bytes(jsonl(answers(range(41))))
    scored = in_a_worker(project, image, "humaneval", "score", "quarter.jsonl", seccomp=strict)
    assert "25.0" in scored.stdout
    doctor = in_a_worker(project, image, "humaneval", "doctor", seccomp=strict, check=False)
    assert "deploy/worker-seccomp.json" in doctor.stdout


def references_pass(project, image, name):
    problems = list(BENCHMARKS[name].problems.values())[:4]
    rows = [{"task_id": each.task_id, "completion": each.reference} for each in problems]
    (project / "references.jsonl").write_bytes(jsonl(rows))
    for owner in ("THUDM", "bigcode-project"):
        shutil.copytree(pinned.FOLDER / owner, project / "mirror" / owner, dirs_exist_ok=True)
    run("chmod", "-R", "a+rX", project / "mirror")
    options = ["--env=LEADERBOARD_MIRROR=/checkout/mirror"]
    command = ["humaneval", "score", "references.jsonl", "--benchmark", name]
    return "100.0" in in_a_worker(project, image, *command, options=options).stdout


def test_a_worker_judges_bigcodebench(project, image, mirror):
    assert references_pass(project, image, "bigcodebench-hard")


@pytest.mark.parametrize("language", ["cpp", "go", "java", "js"])
def test_the_larger_image_judges_the_other_languages(project, stand_ins, mirror, language):
    image = built(project, stand_ins, "languages")
    assert references_pass(project, image, f"humaneval-x-{language}")
