#pragma once

#include "nn/core/builder.hpp"

namespace detect::nn {

// One logit, or two of which the second is machine, as the log-odds of machine.
Tensor machine_logit(const Tensor& logits);

// AdamW on the cross-entropy, with gradients clipped to a norm of 1. Biases and norms do not decay.
class Optimizer {
 public:
  Optimizer(const Parameters& parameters, double weight_decay);

  // Returns the loss. The gradients stay on the parameters, clipped, until the next step.
  double step(const Tensor& logits, const Tensor& machine, double learning_rate);

  // The trained parameters, their moments and the step count: all that a checkpoint needs.
  const Parameters& state() const { return state_; }

 private:
  struct Group {
    double weight_decay = 0;
    std::vector<Tensor> parameters;
    std::vector<Tensor> first_moments;
    std::vector<Tensor> second_moments;
  };

  std::vector<Group> groups_;
  Parameters state_;
};

}  // namespace detect::nn
