"""`embed --ray` on two nodes beside one, from and to an S3 store, and with a node killed midway.

The nodes share this machine. Each has one core and a working folder of its own, so the store is all that they share.
It is SeaweedFS (conda-forge's seaweedfs; `weed` must be on the PATH), started here on loopback. The pictures are noise,
and the model is SigLIP base. A rate is of the whole command, loading the model included.
"""

import io
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import EVENLENS, Row, seconds, show
from PIL import Image
from pyarrow import Table, fs, parquet
from ray.cluster_utils import Cluster

from evenlens.models.cluster import private_ray

PICTURES, SHARD = 512, 16
SHARDS = PICTURES // SHARD
WORK = f"embed --ray, {PICTURES} pictures in S3"


@dataclass(frozen=True)
class Store:
    port: int

    def address(self, folder: str) -> str:
        return f"s3://photos/{folder}?endpoint_override=127.0.0.1:{self.port}&scheme=http&region=us-east-1"

    @property
    def files(self) -> fs.S3FileSystem:
        options = {"scheme": "http", "region": "us-east-1", "allow_bucket_creation": True}
        return fs.S3FileSystem(endpoint_override=f"127.0.0.1:{self.port}", **options)

    def shards(self, folder: str) -> list[str]:
        entries = self.files.get_file_info(fs.FileSelector(f"photos/{folder}", allow_not_found=True))
        return sorted(entry.path for entry in entries if entry.extension == "parquet")

    def rows(self, folder: str) -> Table:
        return parquet.read_table(self.shards(folder), filesystem=self.files)


def run() -> list[Row]:
    if not shutil.which("weed"):
        return [Row(WORK, "not run: needs SeaweedFS")]
    keys = {name: secrets.token_hex(16) for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "RAY_AUTH_TOKEN")}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(patch.dict(os.environ, keys, AWS_EC2_METADATA_DISABLED="true"))
        store = stack.enter_context(seaweedfs(scratch))
        upload_pictures(store)
        stack.enter_context(private_ray())
        cluster = Cluster()
        stack.callback(cluster.shutdown)
        return measure(cluster, store, scratch)


def measure(cluster: Cluster, store: Store, scratch: Path) -> list[Row]:
    def add_node(**options: object) -> object:
        with chdir(tempfile.mkdtemp(dir=scratch)):
            return cluster.add_node(num_cpus=1, **options)

    def start(out: str) -> subprocess.Popen[str]:
        command = [*EVENLENS, "embed", store.address("pictures"), "--out", store.address(out)]
        command += ["--shard-size", str(SHARD), "--ray", "--ray-address", cluster.address]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=scratch)

    def wait_for(job: subprocess.Popen[str], out: str, shards: int) -> None:
        while len(store.shards(out)) < shards:
            if job.poll() is not None:
                raise RuntimeError("embed ended before it could be disturbed")
            time.sleep(0.2)

    def same_as_undisturbed(out: str) -> bool:
        found, expected = store.rows(out), store.rows("one")
        vectors = [np.array(table["vector"].to_pylist()) for table in (found, expected)]
        return found["file"].to_pylist() == picture_names() and np.allclose(*vectors, atol=1e-3)

    add_node(include_dashboard=False)
    one = PICTURES / seconds(lambda: finish(start("one")), repeats=1)
    second_node = add_node()
    two = PICTURES / seconds(lambda: finish(start("two")), repeats=1)

    job = start("resumed")
    wait_for(job, "resumed", SHARDS // 2)
    job.kill()
    job.wait()
    written = len(store.shards("resumed"))
    kept = int(re.findall(r"(\d+)\s+kept", finish(start("resumed")))[0])

    job = start("killed")
    wait_for(job, "killed", SHARDS // 2)
    cluster.remove_node(second_node, allow_graceful=False)
    finish(job)
    return [
        Row(f"{WORK}, two nodes", f"{two:.1f}/s", f"one node: {one:.1f}/s", f"{two / one:.2f}×"),
        Row(
            "a node killed midway",
            f"{store.rows('killed').num_rows} rows",
            target="every picture once",
            met=same_as_undisturbed("killed"),
        ),
        Row(
            "the command killed midway, and run again",
            f"{kept} of {SHARDS} shards kept, {store.rows('resumed').num_rows} rows",
            target="resumes",
            met=written <= kept < SHARDS and same_as_undisturbed("resumed"),
        ),
    ]


def finish(job: subprocess.Popen[str]) -> str:
    printed, _ = job.communicate(timeout=1800)
    if job.returncode:
        raise subprocess.CalledProcessError(job.returncode, job.args)
    return printed


def picture_names() -> list[str]:
    return [f"{number:04}.jpg" for number in range(PICTURES)]


def upload_pictures(store: Store) -> None:
    rng, files = np.random.default_rng(0), store.files
    for name in picture_names():
        picture = io.BytesIO()
        Image.fromarray(rng.integers(256, size=(8, 8, 3), dtype=np.uint8)).resize((448, 448)).save(picture, "JPEG")
        with files.open_output_stream(f"photos/pictures/{name}") as file:
            file.write(picture.getvalue())


@contextmanager
def seaweedfs(folder: Path) -> Iterator[Store]:
    keys = {"accessKey": os.environ["AWS_ACCESS_KEY_ID"], "secretKey": os.environ["AWS_SECRET_ACCESS_KEY"]}
    user = {"name": "evenlens", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    with ExitStack() as stack:
        ports = {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}
    command = ["weed", "server", "-s3", "-s3.config=s3.json", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with (
        (folder / "weed.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            store = Store(ports["s3.port"])
            make_bucket(store)
            yield store
        finally:
            server.kill()


def make_bucket(store: Store) -> None:
    """Waits for the store to start."""
    for _ in range(60):
        with suppress(OSError):
            return store.files.create_dir("photos")
        time.sleep(1)
    raise RuntimeError("SeaweedFS did not start")


if __name__ == "__main__":
    show(run())
