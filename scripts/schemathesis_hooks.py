"""Keeps made-up leases to one route, since a request that has one gets no further than that."""

import schemathesis


@schemathesis.hook
def before_load_schema(context, raw_schema):
    for path, item in raw_schema["paths"].items():
        for operation in item.values():
            if path != "/api/v1/identity" and "parameters" in operation:
                kept = (p for p in operation["parameters"] if p["name"] != "UAIX-Lease")
                operation["parameters"] = list(kept)
