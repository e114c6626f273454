"""Scrapy components as users write them."""

import asyncio
import json
from pathlib import Path

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.extensions.feedexport import BlockingFeedStorage
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware


class Edit:
    """Drops the second firm, changes the others, and notes all that it is given."""

    def open_spider(self):
        self.file = Path("seen.txt").open("w")  # noqa: SIM115

    def process_item(self, item):
        record = ItemAdapter(item)
        print(record["id"], file=self.file)
        if record["id"] == "hoblik-1.example":
            raise DropItem("not wanted")
        record["company_name"] = (record["company_name"] or "").upper()
        return item

    def close_spider(self):
        self.file.close()


class Reshape:
    """Answers out of order, and with items of its own."""

    async def process_item(self, item):
        record = ItemAdapter(item).asdict()
        await asyncio.sleep(0.2 if record["id"] == "hoblik-0.example" else 0)
        return {"id": record["id"], "company_in": record["company_in"], "phone_count": len(record["phones"])}


class WaitForNext:
    """Holds each record until the next one has come in, which a pipeline that gets whole batches never sees."""

    def open_spider(self):
        self.arrived = asyncio.Event()

    async def process_item(self, item):
        self.arrived.set()
        self.arrived = asyncio.Event()
        if ItemAdapter(item)["id"] != "row/5":
            await asyncio.wait_for(self.arrived.wait(), 10)
        return item


class DropFirstSite:
    def process_item(self, site):
        if site.id == "hoblik-0.example":
            raise DropItem("not wanted")
        return site


class FilterThirdRecord(BaseSpiderMiddleware):
    def get_processed_item(self, item, response):
        return None if ItemAdapter(item).get("company_name") == "Hoblík 2 s.r.o." else item


class Forgetful:
    def process_item(self, item):
        pass


class Stuck:
    async def process_item(self, item):
        Path("stuck").touch()
        await asyncio.sleep(0.4)
        return item


class Witness:
    """Writes the item signals and the final stats to `witness.json`."""

    def __init__(self, crawler):
        self.crawler, self.scraped, self.dropped, self.failed = crawler, [], [], []
        crawler.signals.connect(self.item_scraped, signals.item_scraped)
        crawler.signals.connect(self.item_dropped, signals.item_dropped)
        crawler.signals.connect(self.item_error, signals.item_error)
        crawler.signals.connect(self.engine_stopped, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def item_scraped(self, item):
        self.scraped.append(ItemAdapter(item)["id"])

    def item_dropped(self, item):
        self.dropped.append(ItemAdapter(item)["id"])

    def item_error(self, item, failure):
        self.failed.append([ItemAdapter(item)["id"], failure.type.__name__])

    def engine_stopped(self):
        seen = {
            "scraped": self.scraped,
            "dropped": self.dropped,
            "failed": self.failed,
            "stats": self.crawler.stats.get_stats(),
        }
        Path("witness.json").write_text(json.dumps(seen, default=str))


class HideProof:
    def process_item(self, item, spider):  # as pipelines were written before Scrapy 2.14
        ItemAdapter(item)["found_by"] = None
        return item


class Upload(BlockingFeedStorage):
    """A remote storage, which fails for the address `upload://full`."""

    def __init__(self, uri, *, feed_options=None):
        self.uri = uri

    def _store_in_thread(self, file):
        if self.uri.endswith("full"):
            raise RuntimeError("quota exceeded")
        file.seek(0)
        Path("uploaded.jsonl").write_bytes(file.read())
