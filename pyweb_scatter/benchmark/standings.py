"""Who won each workload, and by how much."""

from statistics import geometric_mean
from typing import Any

PEERS = ("ort-jsep", "ort-webgpu", "tfjs")
MEASURES = ("resident_ms", "round_trip_ms", "first_ms")


def fastest_peer(row: dict[str, Any], measure: str) -> str | None:
    """A peer whose result is wrong counts too, so whoever shows it must say so."""
    results = row["results"]
    timed = (who for who in PEERS if measure in results.get(who, {}))
    return min(timed, key=lambda who: results[who][measure], default=None)


def versus(row: dict[str, Any], measure: str) -> dict[str, Any]:
    """Our speed-up over NumPy and over the fastest peer. We enter only with a right result."""
    results = row["results"]
    if results["ours"]["status"] != "ok" or measure not in results["ours"]:
        return {}
    # NumPy's arrays are always where it computes, so its one time stands in every comparison.
    rivals = {"numpy": ("numpy", "round_trip_ms"), "peers": (fastest_peer(row, measure), measure)}
    return {
        rival: {
            "who": who,
            "speed_up": results[who][their_measure] / results["ours"][measure],
            "wrong": results[who]["status"] == "wrong",
        }
        for rival, (who, their_measure) in rivals.items()
        if their_measure in results.get(who, {})
    }


def summary(rows: list[dict[str, Any]], measure: str) -> dict[str, Any]:
    """For each rival: our wins, of how many, the mean speed-up, and how often it was wrong."""
    standings = [versus(row, measure) for row in rows]
    totals = {}
    for rival in ("numpy", "peers"):
        if matches := [standing[rival] for standing in standings if rival in standing]:
            totals[rival] = {
                "wins": sum(match["speed_up"] > 1 for match in matches),
                "of": len(matches),
                "speed_up": geometric_mean(match["speed_up"] for match in matches),
                "wrong": sum(match["wrong"] for match in matches),
            }
    return totals
