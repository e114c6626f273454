"""`firmy`, changed so that the app's crawls have short delays and are forked from the tests' warm server."""

from multiprocessing import forkserver
from pathlib import Path
from subprocess import TimeoutExpired
from threading import Lock
from unittest.mock import patch

from tests.support.crawls import ForkedCommand, crawl_options


class ForkedCrawl(ForkedCommand):
    """Stands in for the `subprocess.Popen` of a crawl."""

    def __init__(self, command, env, stdout, **_):
        arguments = [*command[command.index("crawl") :], *crawl_options({"FIRMY_DIRECTORY_DELAY": 0}, output=None)]
        super().__init__(arguments, Path.cwd(), env, stdout.name, stdout.name, "tests.web.forking_app")
        self._polling = Lock()

    def poll(self):
        with self._polling:  # the exit code can be read only once, and the app asks from several threads
            return super().poll()

    def wait(self, timeout):
        self._process.join(timeout)
        if self.poll() is None:
            raise TimeoutExpired("firmy crawl", timeout)

    returncode = property(poll)


if __name__ == "__main__":
    from firmy_crawler.cli.main import main
    from firmy_crawler.enrichment import ares

    ares.RETRY_SECONDS = (0, 0)
    with patch("subprocess.Popen", ForkedCrawl), patch.object(forkserver, "ensure_running"):
        main()
