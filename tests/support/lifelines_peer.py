"""Prints what lifelines makes of a file of records, by variant. Usage: lifelines_peer.py FILE SHARE…"""

import json
import sys

import pandas
from lifelines import KaplanMeierFitter


def fit(group: pandas.DataFrame, is_event: pandas.Series) -> KaplanMeierFitter:
    return KaplanMeierFitter().fit(group["ms"], is_event, weights=1 / group["sample_rate"])


def summary(group: pandas.DataFrame, shares: list[float]) -> dict:
    is_answered = group["outcome"] == "completed"
    waits = fit(group, is_answered)
    patience = fit(group, ~is_answered)
    percentiles = [waits.percentile(1 - share) for share in shares]
    curve = []
    for ms in range(0, int(group["ms"].max()), 1000):
        low, high = patience.confidence_interval_.asof(ms)
        curve.append({"ms": ms, "still_waiting": patience.predict(ms), "low": low, "high": high})
    return {
        "percentiles": [ms if ms < float("inf") else None for ms in percentiles],
        "half_gone_ms": patience.median_survival_time_,
        "curve": curve,
    }


records = pandas.read_json(sys.argv[1], lines=True)
records["ms"] = records["wait_ms"].fillna(records["total_ms"])
shares = [float(share) for share in sys.argv[2:]]
print(json.dumps({variant: summary(group, shares) for variant, group in records.groupby("variant")}))
