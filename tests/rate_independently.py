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
estimate = model.fit(scale=standings["dispersion"]).t_test(coding * 400 / np.log(10))

ratings = zip(names, estimate.effect, estimate.conf_int(), strict=True)
print(json.dumps({name: {"elo": elo, "margin": ends[1] - elo} for name, elo, ends in ratings}))
