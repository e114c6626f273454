"""Scrapy's settings. `-s NAME=VALUE` changes one for a crawl; the manual's reference explains them."""

from .fetching.defaults import *  # noqa: F403

BOT_NAME = "firmy_crawler"
SPIDER_MODULES = ["firmy_crawler.spiders"]
COMMANDS_MODULE = "firmy_crawler.runs.commands"

# Our spiders always have these, so setting ITEM_PIPELINES adds to them.
ITEM_PIPELINES = {
    "firmy_crawler.pipelines.read.ReadPipeline": 100,
    "firmy_crawler.pipelines.metadata.MetadataPipeline": 200,
    "firmy_crawler.pipelines.regex.RegexPipeline": 300,
    "firmy_crawler.pipelines.ml.MlPipeline": 400,
    "firmy_crawler.pipelines.aggregate.AggregatePipeline": 500,
    "firmy_crawler.pipelines.proof.ProofPipeline": 550,
    "firmy_crawler.pipelines.llm.LlmPipeline": 560,
    "firmy_crawler.pipelines.store.StorePipeline": 600,
}

FIRMY_OUTAGE_SECONDS = 120
FIRMY_MAX_LOSS = 0.3  # a run fails if it cannot read a greater share of the sites that its last run read
FIRMY_CZ_URL = "https://www.firmy.cz"
FIRMY_DIRECTORY_DELAY = 1
FIRMY_SCRAPYD_PROJECT = BOT_NAME

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
LOGSTATS_INTERVAL = 0  # runs/progress.py reports sites instead
