"""A Slurm of one node, which listens on loopback and keeps all of its state in one folder."""
import contextlib
import os
import pwd
import socket
import subprocess
import tempfile
import time
from pathlib import Path

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=bench Nodes=n1 Default=YES State=UP
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one:
        with socket.create_server(("127.0.0.1", 0)) as other:
            return one.getsockname()[1], other.getsockname()[1]


@contextlib.contextmanager
def cluster():
    """Gives the variables that lead Slurm's commands to it."""
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as name, contextlib.ExitStack() as daemons:
        folder = Path(name)
        variables = {"SLURM_CONF": f"{folder}/slurm.conf"}
        env = {"PATH": "/usr/sbin:/usr/bin:/bin", **variables}
        log = daemons.enter_context(open(folder / "log", "w"))

        def start(*words):
            daemon = subprocess.Popen(words, env=env, cwd=folder, stdout=log, stderr=log)
            daemons.enter_context(daemon)
            daemons.callback(daemon.kill)

        def ask(*words):
            return subprocess.run(words, env=env, capture_output=True, text=True).stdout

        def wait_until(is_done):
            deadline = time.monotonic() + 120
            while not is_done():
                assert time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.1)

        user = pwd.getpwuid(os.getuid()).pw_name
        controller_port, node_port = free_ports()
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(
                host=socket.gethostname().partition(".")[0],
                controller_port=controller_port,
                node_port=node_port,
                user=user,
                folder=folder,
            )
        )
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D", "-c")
        start("slurmd", "-D", "-N", "n1")
        wait_until(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle\n")
        try:
            yield variables
        finally:
            ask("scancel", f"--user={user}")
            wait_until(lambda: not ask("squeue", "--noheader"))
