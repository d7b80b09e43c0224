"""Loads the countries that are new or changed. Publish with: fdl run REPO -m 'Load' -- python load.py"""

from pathlib import Path

import dlt

import fdl_lake

SOURCE = Path(__file__).parent / "../data/iso3166.tab"


@dlt.resource(primary_key="code", write_disposition="merge")
def countries():
    # dlt stamps each load, so only a run that yields nothing makes no version.
    loaded = dlt.current.resource_state().setdefault("loaded", {})
    for line in SOURCE.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            code, name = line.split("\t")
            if loaded.get(code) != name:
                loaded[code] = name
                yield {"code": code, "name": name}


with fdl_lake.connect() as lake:
    pipeline = dlt.pipeline("timezones", destination=dlt.destinations.duckdb(lake), dataset_name="iana")
    print(pipeline.run(countries))
    lake.execute("CREATE OR REPLACE VIEW iana.country_names AS SELECT code, name FROM iana.countries")
