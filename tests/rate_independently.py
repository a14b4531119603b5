"""Rates a tournament's results with statsmodels, and prints each brain's Elo and margin as JSON.

python3 tests/rate_independently.py STANDINGS
"""

import json
import sys
from pathlib import Path

import numpy as np
import statsmodels.api as sm

standings = json.loads(Path(sys.argv[1]).read_text())
results = standings["results"]
names = sorted(it["name"] for it in standings["ratings"])

# The last strength is minus the sum of the others.
coding = np.vstack([np.eye(len(names) - 1), -np.ones(len(names) - 1)])
sides = np.array([[names.index(name) for name in it["sides"]] for it in results])
scores = [{0: 1.0, None: 0.5, 1: 0.0}[it["winner"]] for it in results]
design = coding[sides[:, 0]] - coding[sides[:, 1]]
model = sm.GLM(scores, design, family=sm.families.Binomial())
_, rounds = np.unique(
    [f"{it['scenario']} {it['seed']}" for it in results], return_inverse=True
)
plain = model.fit()
clustered = model.fit(
    cov_type="cluster", cov_kwds={"groups": rounds, "use_correction": False}
)

# The clustered variance, drawn towards the plain one as docs/arena.md says.
count, spread = rounds.max() + 1, plain.mu * (1 - plain.mu)
played = [spread[(sides == it).any(axis=1)].sum() for it in range(len(names))]
evidence = np.minimum(played, (count - 1) / 2)
as_seen = clustered.t_test(coding).sd ** 2 * count / (count - 1)
variance = (evidence * as_seen + 2 * plain.t_test(coding).sd ** 2) / (evidence + 2)

points = 400 / np.log(10)
ratings = zip(
    names, coding @ plain.params * points, np.sqrt(variance) * points, strict=True
)
print(
    json.dumps(
        {name: {"elo": elo, "margin": 1.959964 * sd} for name, elo, sd in ratings}
    )
)
