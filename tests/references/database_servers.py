"""Starts empty database servers from `PATH`, each in a temporary folder and on its own socket."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from urllib.parse import quote_plus

# PostgreSQL and MySQL refuse to run as root.
USER = "nobody" if os.getuid() == 0 else None


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory() as path:
        if USER:
            shutil.chown(path, USER)
        yield path


def _prepare(*words):
    subprocess.run(words, user=USER, cwd="/", check=True, capture_output=True)


@contextmanager
def _serving(words, connect):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, user=USER, cwd="/", **quiet) as process:
        try:
            with _connected(process, connect) as client:
                yield client
        finally:
            process.terminate()


def _connected(process, connect):
    deadline = time.monotonic() + 120
    while True:
        try:
            return connect()
        except Exception:
            if process.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.5)


@contextmanager
def postgres():
    import psycopg

    with _folder() as path:
        _prepare("initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-D", path)
        words = ["postgres", "-D", path, "-k", path, "-h", ""]
        options = {"host": path, "user": "postgres", "autocommit": True}
        with _serving(words, lambda: psycopg.connect(**options)) as client:
            yield client


@contextmanager
def mysql():
    import pymysql

    with _folder() as path:
        socket = f"{path}/socket"
        words = ["mysqld", "--no-defaults", f"--datadir={path}/data"]
        _prepare(*words, "--initialize-insecure")
        words += ["--skip-networking", "--mysqlx=OFF", f"--socket={socket}"]
        with _serving(words, lambda: pymysql.connect(unix_socket=socket, user="root")) as client:
            yield client


@contextmanager
def redis():
    from redis import Redis

    def connect():
        client = Redis(unix_socket_path=f"{path}/socket", decode_responses=True, protocol=2)
        client.ping()
        return client

    with _folder() as path:
        words = ["redis-server", "--port", "0", "--unixsocket", f"{path}/socket", "--dir", path]
        with _serving(words, connect) as client:
            yield client


@contextmanager
def mongodb():
    from pymongo import MongoClient

    def connect():
        client = MongoClient(
            f"mongodb://{quote_plus(path)}%2Fdb.sock", serverSelectionTimeoutMS=500
        )
        client.admin.command("ping")
        return client

    with _folder() as path:
        words = ["mongod", "--dbpath", path, "--bind_ip", f"{path}/db.sock", "--nounixsocket"]
        with _serving(words, connect) as client:
            yield client
