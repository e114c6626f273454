"""What handing shards to other processes takes, on this machine or on scrapyd nodes."""

import json

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from ...errors import FirmyError
from ...messages import Message
from ...store.database import Store
from ...store.queue.shards import Shard
from ...store.queue.sites import count_waiting
from ..crawling.queue_work import MAX_ATTEMPTS

# Once its sites are in the store, a run's crawl phase is the same whichever spider found them.
WORKER_SPIDER = "sites"


def worker_settings(settings: BaseSettings) -> dict[str, str]:
    """The user's `-s` settings, but for the output, which this process writes."""
    given = [name for name in settings if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]]
    values = {name: settings[name] for name in given if not name.startswith("FEED")}
    return {
        name: json.dumps(value.copy_to_dict()) if isinstance(value, BaseSettings) else str(value)
        for name, value in values.items()
    }


class Starts:
    """Lets a shard be started again for as long as that gets it further."""

    def __init__(self, store: Store, run_id: int) -> None:
        self._store = store
        self._run_id = run_id
        self._history: dict[Shard, list[int]] = {}

    def count(self, shard: Shard, cause: str) -> None:
        waiting = count_waiting(self._store, self._run_id, shard)
        history = self._history.setdefault(shard, [])
        if history.count(waiting) > MAX_ATTEMPTS:
            raise FirmyError(Message("run.keeps_crashing", shard=shard, error=cause))
        history.append(waiting)
