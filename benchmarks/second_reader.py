"""The accuracy of `firmy extract --llm` with a model that answers apart from it. No request leaves this machine.

python benchmarks/second_reader.py record PAGES FOLDER          writes each site's request to FOLDER/SITE.txt
python benchmarks/second_reader.py replay PAGES FOLDER TRUTH    answers each with FOLDER/SITE.json, and prints totals

PAGES and TRUTH are as for `firmy train`. A site that has no answer in the folder counts as not read.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from statistics import mean, quantiles
from urllib.parse import quote

from firmy_crawler.analysis.evaluation import CORE, evaluate
from firmy_crawler.enrichment.doubts import to_check
from firmy_crawler.extraction.candidates.social import NETWORKS
from firmy_crawler.sources.saved.records import read_labels
from firmy_crawler.store.forms import company_from

RESAMPLES = 500


@contextmanager
def chat_server(answer):
    """Gives the address of a server that replies with `answer(file_stem, request_text)`, a text and its tokens."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            site = re.match(r"Excerpts of (.*):", messages[-1]["content"])[1]
            request = "\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)
            text, tokens = answer(quote(site, safe=""), request)
            choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice], "usage": {"total_tokens": tokens}}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def extract(arguments, url=None):
    """Runs the real command on the chosen sites, with a store of its own, so that no earlier answer is used."""
    with tempfile.TemporaryDirectory() as folder:
        pages = arguments.pages
        if arguments.ids:
            pages = Path(folder, "pages.jsonl")
            with arguments.pages.open("rb") as lines:
                pages.write_bytes(b"".join(line for line in lines if json.loads(line)["id"] in arguments.ids))
        command = [sys.executable, "-m", "firmy_crawler", "extract", pages]
        command += ["--models", arguments.models] if arguments.models else []
        command += ["--llm", "replayed", "--store", Path(folder, "firmy.sqlite")] if url else []
        environment = os.environ | {"FIRMY_LLM_URL": url or "", "FIRMY_LLM_KEY": ""}
        done = subprocess.run(command, env=environment, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return {record["id"]: record for record in map(json.loads, done.stdout.splitlines())}


def record(arguments):
    """Writes each site's request to a file of the folder."""

    def write(stem, request):
        (arguments.folder / f"{stem}.txt").write_text(request, encoding="utf-8")
        return "", None

    arguments.folder.mkdir(parents=True, exist_ok=True)
    with chat_server(write) as url:
        records = extract(arguments, url)
    print(f"Wrote {sum(bool(one['llm_status']) for one in records.values())} requests to {arguments.folder}.")


def token_counter(tokenizer_file):
    """Returns a function that counts a text's tokens, or that gives None if there is no tokenizer."""
    if not tokenizer_file:
        return lambda text: None  # the product then estimates them
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
    return lambda text: len(tokenizer.encode(text).ids)


def figures(sites):
    """Returns the table's figures from a record, a label and the fields to check for each site, which may repeat."""
    fields = (*CORE, *NETWORKS, "personal_phones", "personal_emails")
    records, labels = (
        [{name: site[side].get(name) for name in fields} | {"id": f"{n}.cz"} for n, site in enumerate(sites)]
        for side in (0, 1)
    )
    result = evaluate(records, labels)
    return {
        "core mean": result.core_mean,
        "whole record right": result.whole_record,
        "rows left to check": mean(bool(doubted) for *_, doubted in sites),
        "staff contacts let through": result.staff_let_through,
    }


def with_intervals(records, truth):
    """Returns each figure as a text with its 95% bootstrap interval."""
    found = [records.get(label["id"], {"id": label["id"]}) for label in truth]
    doubted = [to_check(company_from(one, one.get("evidence"))) for one in found]
    sites, random = list(zip(found, truth, doubted, strict=True)), Random(0)
    draws = [figures(random.choices(sites, k=len(sites))) for _ in range(RESAMPLES)]
    cuts = {name: quantiles([draw[name] for draw in draws], n=40) for name in draws[0]}
    return {
        name: f"{value:.3f} ({cuts[name][0]:.3f} to {cuts[name][-1]:.3f})" for name, value in figures(sites).items()
    }


def replay(arguments):
    """Answers each request from the folder, and prints the accuracy with and without the answers."""
    count, sizes = token_counter(arguments.tokenizer), []

    def answer(stem, request):
        file = arguments.folder / f"{stem}.json"
        text = file.read_text(encoding="utf-8") if file.is_file() else ""
        sizes.append((len(request), len(text)))
        return text, count(request + text)

    truth = [label for label in read_labels(arguments.truth) if not arguments.ids or label["id"] in arguments.ids]
    with chat_server(answer) as url:
        records = extract(arguments, url)
    alone, together = with_intervals(extract(arguments), truth), with_intervals(records, truth)
    print(f"| {len(truth)} sites, with 95% intervals | Without the model | With it |\n|---|---|---|")
    print(*(f"| {name} | {alone[name]} | {together[name]} |" for name in alone), sep="\n")
    sent = [one for one in records.values() if one["llm_status"]]
    print("\nOutcomes:", dict(Counter(one["llm_status"] for one in sent)))
    method = "by the tokenizer" if arguments.tokenizer else "estimated"
    print(f"Tokens a site, {method}: {mean(one['llm_tokens'] for one in sent):,.0f}")
    print("Characters a site: {:,.0f} sent and {:,.0f} answered".format(*map(mean, zip(*sizes, strict=True))))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["record", "replay"])
    parser.add_argument("pages", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("truth", type=Path, nargs="?")
    parser.add_argument("--only", type=Path, help="a file of the ids of the sites to use")
    parser.add_argument("--models", type=Path, help="a folder made by `firmy train`")
    parser.add_argument("--tokenizer", type=Path, help="a tokenizer.json to count with; needs tokenizers>=1")
    arguments = parser.parse_args()
    if arguments.mode == "replay" and not arguments.truth:
        parser.error("replay needs TRUTH")
    arguments.ids = set(arguments.only.read_text().split()) if arguments.only else None
    (record if arguments.mode == "record" else replay)(arguments)


if __name__ == "__main__":
    main()
