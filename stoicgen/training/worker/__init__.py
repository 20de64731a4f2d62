"""What runs in a worker process. With each task's network and train step, it is all that imports TensorFlow."""
