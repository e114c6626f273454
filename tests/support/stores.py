"""Fills a store as a crawl does."""

from firmy_crawler.domains import site_id
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.store.runs import get_run, start_run, update_run
from firmy_crawler.store.schema import now
from firmy_crawler.store.writing.leads import LeadWriter
from firmy_crawler.store.writing.saving import SiteWriter


def stored_run(store, companies, leads=None, texts=None, redirects=None):
    """A finished run. By default each company has one lead. `redirects` gives the record's id by the listed site."""
    by_id = {company.id: company for company in companies}
    leads = [Lead(site) for site in by_id] if leads is None else leads
    run = start_run(store, "key", "sites", {}, False)
    lead_writer, site_writer = LeadWriter(store, run.id, lambda host: False), SiteWriter(store, run)
    for lead in leads:
        lead_writer.add(lead)
    lead_writer.finish()
    for site in {site_id(lead.website) for lead in leads if lead.website}:
        if company := by_id.get((redirects or {}).get(site, site)):
            default = ["Vítejte"] if company.status == "ok" else []
            site_writer.add(site, company, (texts or {}).get(company.id, default), [])
    site_writer.flush()
    update_run(store, run.id, finished_at=now())
    return get_run(store, run.id)


def joined_records(store, run):
    return [row.company for row in RunExport(store, run).results() if not row.repeated]
