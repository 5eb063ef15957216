"""The fastest peer: a likelihood for two outcomes written by hand in JAX, jitted, under SciPy's L-BFGS-B."""

import jax
import jax.numpy as jnp
import numpy as np
from fit_script import option_arrays
from scipy.optimize import minimize

jax.config.update("jax_enable_x64", True)


def value(theta, x, n):
    alpha, aversion, _, gamma_gain, _, gamma_loss, _ = jnp.exp(theta[:-1])
    both = (n[0] > 0) & (n[1] > 0)
    mass = jnp.where(both, jnp.maximum(n + theta[-1] / 2, 1e-12), 1.0)
    logit = jnp.log(mass[0] / mass[1])
    best_if_gain = jnp.where(both, jax.nn.sigmoid(theta[2] + gamma_gain * logit), n[0] > 0)
    worst_if_loss = jnp.where(both, jax.nn.sigmoid(theta[4] - gamma_loss * logit), n[1] > 0)
    size = jnp.exp(alpha * jnp.log(jnp.where(x == 0, 1.0, jnp.abs(x))))
    utility = jnp.sign(x) * size * jnp.where(x < 0, aversion, 1.0)
    best = jnp.where(x[0] >= 0, best_if_gain, 1 - worst_if_loss)
    worst = jnp.where(x[1] < 0, worst_if_loss, 1 - best_if_gain)
    return best * utility[0] + worst * utility[1]


def by_choice(theta, data):
    a, b, sign, _ = data
    return jax.nn.log_sigmoid(sign * jnp.exp(theta[6]) * (value(theta, *a) - value(theta, *b)))


def loss(theta, data):
    return -by_choice(theta, data).sum()


loss_and_gradient = jax.jit(jax.value_and_grad(loss))


@jax.jit(static_argnums=2)
def clustered_errors(theta, data, people):
    clusters = jax.ops.segment_sum(jax.jacfwd(by_choice)(theta, data), data[-1], people)
    bread = jnp.linalg.inv(jax.hessian(loss)(theta, data))
    covariance = bread @ clusters.T @ clusters @ bread * people / (people - 1)
    return jnp.sqrt(jnp.diag(covariance)) * jnp.append(jnp.exp(theta[:-1]), 1)


def prepare(frame):
    frame = frame[frame["mode"] == "experience"]
    a, b = (tuple(jnp.asarray(array.T) for array in option_arrays(frame, option)) for option in "ab")
    participant, people = frame["participant"].factorize()
    sign = jnp.asarray(np.where(frame["choice"] == "A", 1.0, -1.0))
    return (a, b, sign, jnp.asarray(participant)), len(people)


def fit(data, people):
    """Returns the log-likelihood and the standard errors."""

    def objective(theta):
        height, gradient = loss_and_gradient(theta, data)
        return float(height), np.asarray(gradient)

    start = np.append(np.log([0.85, 1, 1, 0.7, 1, 0.7, 1]), 1.0)
    found = minimize(objective, start, jac=True, method="L-BFGS-B")
    return -found.fun, np.asarray(clustered_errors(found.x, data, people))
