"""The files of a training's folder, of a recipe's and of a sweep's, as those who only read them know them."""

TRAINING, RECIPE, SWEEP = "training run", "training recipe", "training sweep"
NETWORK, CURVE, CROSS_PLAY = "network.safetensors", "curve.csv", "cross-play.json"
STAGES, MEMBERS = "stages", "sweep.json"
