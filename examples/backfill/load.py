"""Loads made-up orders for some days of January: python load.py FIRST LAST"""

import sys
from datetime import date

import dlt

import fdl_lake


@dlt.resource(primary_key="id", write_disposition="merge")
def orders(first, last):
    for day in range(first, last + 1):
        for number, shop in enumerate(["Ghent", "Lier"]):
            yield {"id": day * 10 + number, "day": date(2026, 1, day), "shop": shop, "amount": day + number}


with fdl_lake.connect() as lake:
    pipeline = dlt.pipeline("shops", destination=dlt.destinations.duckdb(lake), dataset_name="raw")
    pipeline.run(orders(int(sys.argv[1]), int(sys.argv[2])))
