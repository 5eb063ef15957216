"""The hierarchical model's peer: the same model and priors for described choices, under NumPyro's NUTS.

It is non-centred, in JAX's default single precision, and has Candlelight's numbers of chains, draws and
warm-up steps. The chains run in turn, so that they share one compilation. It uses nothing from Candlelight.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from fit_script import NAMES, option_arrays
from numpyro import distributions
from numpyro.infer import MCMC, NUTS, init_to_median

PARAMETERS = NAMES[:7]
CENTRES = np.log([1, 1, 1, 1, 1, 1, 5])
WIDTHS = np.array([0.5, 1, 1, 1, 1, 1, 2])
SPREADS = np.array([0.2, 0.4, 0.4, 0.4, 0.4, 0.4, 0.6])


def value(logs, x, p):
    """Of an option with two outcomes, best first. Whatever depends only on the data is left to NumPy."""
    alpha, aversion, _, gamma_gain, _, gamma_loss, _ = jnp.exp(logs)
    both = (p[0] > 0) & (p[1] > 0)
    logit = np.log(np.where(both, p[0], 1) / np.where(both, p[1], 1))
    best_if_gain = jnp.where(both, jax.nn.sigmoid(logs[2] + gamma_gain * logit), p[0] > 0)
    worst_if_loss = jnp.where(both, jax.nn.sigmoid(logs[4] - gamma_loss * logit), p[1] > 0)
    size = jnp.exp(alpha * np.log(np.where(x == 0, 1, np.abs(x))))
    utility = np.sign(x) * size * jnp.where(x < 0, aversion, 1.0)
    best = jnp.where(x[0] >= 0, best_if_gain, 1 - worst_if_loss)
    worst = jnp.where(x[1] < 0, worst_if_loss, 1 - best_if_gain)
    return best * utility[0] + worst * utility[1]


def sample(frame, chains, draws, warm_up, seed):
    """Draws (chains, draws, parameters) of the medians and of the spreads, and the number that diverged."""
    amounts = np.abs(frame.filter(regex=r"^[ab]_x\d").to_numpy(float))
    unit = np.exp(np.log(amounts[amounts > 0]).mean())
    a, b = ((x.T / unit, p.T) for x, p in (option_arrays(frame, option, "p") for option in "ab"))
    person, people = frame["participant"].factorize()
    chose_a = (frame["choice"] == "A").to_numpy()

    def model():
        means = numpyro.sample("means", distributions.Normal(CENTRES, WIDTHS))
        spreads = numpyro.sample("spreads", distributions.Weibull(SPREADS * np.sqrt(2), 2.0))  # Rayleigh's
        deviations = numpyro.sample("deviations", distributions.Normal().expand([len(people), len(CENTRES)]))
        logs = (means + spreads * deviations)[person].T
        log_odds = jnp.exp(logs[6]) * (value(logs, *a) - value(logs, *b))
        numpyro.sample("choices", distributions.Bernoulli(logits=log_odds), obs=chose_a)

    kernel = NUTS(model, init_strategy=init_to_median)
    run = MCMC(
        kernel,
        num_warmup=warm_up,
        num_samples=draws,
        num_chains=chains,
        chain_method=lambda chain: jax.jit(partial(jax.lax.map, chain)),  # "sequential" compiles each anew
        progress_bar=False,
    )
    run.run(jax.random.key(seed))
    found = run.get_samples(group_by_chain=True)
    medians = np.exp(np.asarray(found["means"], float))
    medians[..., 6] /= unit ** medians[..., 0]
    return medians, np.asarray(found["spreads"], float), int(run.get_extra_fields()["diverging"].sum())
