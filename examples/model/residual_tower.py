"""A small residual network for a board game, in plain JAX, for `network.model`. `sweep.toml` trains it."""

import jax
import jax.numpy as jnp


def make(game, channels=16, blocks=2):
    planes, rows, columns = game.observation_tensor_shape()
    actions, seats = game.num_distinct_actions(), game.num_players()

    def init(key):
        keys = iter(jax.random.split(key, 2 * blocks + 3))

        def layer(*shape, scale=1.0):
            weights = jax.nn.initializers.he_normal()(next(keys), shape)
            return {"weights": scale * weights, "biases": jnp.zeros(shape[-1])}

        def convolution(inputs, scale=1.0):
            return layer(3, 3, inputs, channels, scale=scale)

        return {
            "stem": convolution(planes),
            "blocks": [[convolution(channels), convolution(channels, scale=0.1)] for _ in range(blocks)],
            "hidden": layer(rows * columns * channels, 64),
            "head": layer(64, actions + seats, scale=0.01),
        }

    def apply(weights, observations):
        board = observations.reshape(-1, planes, rows, columns).transpose(0, 2, 3, 1)
        units = jax.nn.relu(convolve(weights["stem"], board))
        for first, second in weights["blocks"]:
            units = jax.nn.relu(units + convolve(second, jax.nn.relu(convolve(first, units))))
        head = dense(weights["head"], jax.nn.relu(dense(weights["hidden"], units.reshape(len(units), -1))))
        return head[:, :actions], head[:, actions:]

    return init, apply


def convolve(layer, units):
    layout = "NHWC", "HWIO", "NHWC"
    return (
        jax.lax.conv_general_dilated(units, layer["weights"], (1, 1), "SAME", dimension_numbers=layout)
        + layer["biases"]
    )


def dense(layer, units):
    return units @ layer["weights"] + layer["biases"]
