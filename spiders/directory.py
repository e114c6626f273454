"""Crawls the companies of any directory, from the address of its list."""

from pathlib import Path

from firmy_crawler.errors import FirmyError
from firmy_crawler.messages import Message
from firmy_crawler.runs.spider import ListedSitesSpider, start_url
from firmy_crawler.sources.directories.wrapper import Wrapper, load_wrapper


class DirectorySpider(ListedSitesSpider):
    name = "directory"

    def __init__(self, start: str = "", wrapper: str = "", **arguments: str) -> None:
        super().__init__(**arguments)
        if not start and not self.options.run:
            raise FirmyError(Message("directory.none_given"))
        self._start = start and start_url(start)
        self.wrapper = load_wrapper(Path(wrapper)) if wrapper else Wrapper()

    def lists(self) -> list[str]:
        return [self._start]
