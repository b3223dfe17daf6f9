import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from qohort import InputError, MultiVQCClassifier, QCNNClassifier

X, y = make_classification(90, 4, random_state=0)
y = y.astype(str)


def test_the_curves_are_those_of_the_given_rows():
    model = MultiVQCClassifier(rescale=False, n_members=1, max_epochs=5, tol=0, random_state=0)
    model.fit(X[:60], y[:60], X_val=X[60:], y_val=y[60:])
    assert min(model.validation_loss_curve_) == pytest.approx(log_loss(y[60:], model.predict_proba(X[60:])), rel=1e-4)


@pytest.mark.parametrize(
    ("settings", "held", "message"),
    [
        ({}, {"X_val": X}, "go together"),
        ({"early_stopping": False}, {"X_val": X, "y_val": y}, "early_stopping"),
        ({}, {"X_val": X[:2], "y_val": ["0", "7"]}, "class that y lacks"),
    ],
)
def test_unusable_validation_rows_are_refused(settings, held, message):
    with pytest.raises(InputError, match=message):
        QCNNClassifier(**settings).fit(X, y, **held)
