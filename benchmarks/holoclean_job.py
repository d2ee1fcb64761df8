"""One repair by HoloClean. This runs in HoloClean's own Python, 3.7, within its folder."""

import sys
from urllib.parse import urlparse

sys.path.insert(0, ".")

import holoclean
from detect import NullDetector, ViolationDetector
from repair import featurize

# The settings of its own example, but for two that make it repair better. The featurizer of a
# cell's old value is left out. At an `nb_cor_strength` of 0.8 it takes a typo for a true label.
SETTINGS = {
    **{"domain_thresh_1": 0, "domain_thresh_2": 0, "max_domain": 10_000, "weak_label_thresh": 0.99},
    **{"cor_strength": 0.6, "nb_cor_strength": 0.95, "feature_norm": False, "weight_norm": False},
    **{"epochs": 10, "batch_size": 1, "learning_rate": 0.001, "weight_decay": 0.01},
    **{"threads": 1, "timeout": 600_000, "verbose": False},
}
FEATURIZERS = "OccurAttrFeaturizer", "FreqFeaturizer", "ConstraintFeaturizer"

table, constraints, output, url = sys.argv[1:]
server = urlparse(url)
session = holoclean.HoloClean(
    db_user=server.username,
    db_pwd=server.password,
    db_host=server.hostname,
    db_name=server.path[1:],
    **SETTINGS,
).session
session.load_data("benchmark", table)
session.load_dcs(constraints)
session.ds.set_constraints(session.get_dcs())
session.detect_errors([NullDetector(), ViolationDetector()])
session.setup_domain()
session.repair_errors([getattr(featurize, name)() for name in FEATURIZERS])
session.ds.repaired_data.df.drop(columns="_tid_").to_csv(output, index=False)
