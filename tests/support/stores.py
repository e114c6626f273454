"""Fills a store as a crawl does."""

from pathlib import Path

from sqlalchemy import create_engine, text

from firmy_crawler.domains import site_id
from firmy_crawler.enrichment.forgetting import lead_key
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.sources.finding.candidates import with_search
from firmy_crawler.store.leads import LeadWriter, search_id
from firmy_crawler.store.runs import get_run, start_run, update_run
from firmy_crawler.store.saving import Mark, SiteWriter
from firmy_crawler.store.schema import now

_CONVERTED = {"content": bytes.fromhex, "keeps_pages": bool, "is_local": bool}


def write_old_store(location, revision, tables):
    """Builds a store with the statements of that revision, and fills it with the rows in `tables`."""
    is_file = "://" not in location
    script = Path(__file__).parents[1] / "store" / f"revisions_{'sqlite' if is_file else 'postgresql'}.sql"
    engine = create_engine(f"sqlite:///{location}" if is_file else location.replace("://", "+psycopg://"))
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN" if is_file else "SET TIME ZONE 'UTC'")
        for statement in script.read_text(encoding="utf-8").splitlines()[1:]:
            connection.exec_driver_sql(statement)
            if f"'{revision}'" in statement:
                break
        for table, rows in tables.items():
            for row in rows:
                values = {name: _CONVERTED[name](value) if name in _CONVERTED else value for name, value in row.items()}
                connection.execute(text(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"), values)
        if not is_file:
            connection.execute(text("SELECT setval('runs_id_seq', max(id)) FROM runs"))
    engine.dispose()


def stored_run(store, companies, leads=None, texts=None, redirects=None, found=None):
    """A finished run. By default each company has one lead. `redirects` gives the record's id by the listed site.

    `found` gives the record that a search finds, by the name in the row.
    """
    by_id = {company.id: company for company in companies}
    leads = [Lead(site) for site in by_id] if leads is None else leads
    run = start_run(store, "key", "sites", {}, False)
    lead_writer, site_writer = LeadWriter(store, run.id, lambda host: False, lead_key), SiteWriter(store, run)
    for lead in leads:
        lead_writer.add(lead)
    lead_writer.finish()
    for lead in leads:
        if lead.wanted and (company := (found or {}).get(lead.wanted.names[0])):
            site_writer.add(search_id(lead.wanted), company, [], [], found_by=f"IČO {company.company_in}")
        elif lead.wanted:
            site_writer.add_without_record(search_id(lead.wanted), Mark("no_website"))
    for site in {site_id(lead.website) for lead in leads if lead.website}:
        if company := by_id.get((redirects or {}).get(site, site)):
            default = ["Vítejte"] if company.status == "ok" else []
            site_writer.add(site, company, (texts or {}).get(company.id, default), [])
    site_writer.flush()
    update_run(store, run.id, finished_at=now())
    return get_run(store, run.id)


def row_lead(name, ico="", website="", **cells):
    """A row of the user's list. Without a website, one is looked for."""
    return with_search(Lead(website or None, row={"Firma": name, "IČO": ico, "Město": "Brno", "Web": website, **cells}))


def joined_records(store, run):
    return [row.company for row in RunExport(store, run).results() if not row.repeated]
