"""A MinIO server on loopback, with a folder's files in a bucket that needs a signature."""

import contextlib
import os
import secrets
import socket
import subprocess
import time


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def s3_bucket(folder, scratch):
    """The command that prints an object, less the object's name."""
    address, password = f"127.0.0.1:{free_port()}", secrets.token_hex(12)
    settings = {"ROOT_USER": "tester", "ROOT_PASSWORD": password, "BROWSER": "off", "UPDATE": "off"}
    environment = os.environ | {f"MINIO_{name}": value for name, value in settings.items()}
    command = ["minio", "server", "--quiet", "--address", address, "--certs-dir", scratch / "certs"]
    curl = ["curl", "-sSf", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"tester:{password}"]
    curl += ["-H", "x-amz-content-sha256:UNSIGNED-PAYLOAD"]
    bucket = f"http://{address}/shards"
    with subprocess.Popen([*command, scratch / "store"], env=environment) as server:
        try:
            deadline = time.monotonic() + 120
            while subprocess.run([*curl, "-X", "PUT", bucket], capture_output=True).returncode:
                assert server.poll() is None, "minio has stopped"
                assert time.monotonic() < deadline, "minio does not answer"
                time.sleep(0.2)
            for file in folder.iterdir():
                subprocess.run([*curl, "-T", file, f"{bucket}/{file.name}"], check=True)
            yield f"{' '.join(curl)} {bucket}/"
        finally:
            server.kill()
