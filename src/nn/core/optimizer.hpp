#pragma once

#include "nn/core/builder.hpp"

namespace detect::nn {

// The log-odds of one label against all the others. A single logit is that already.
Tensor machine_logit(const Tensor& logits, int64_t label = 1);

// The cross-entropy. With a `ranking_weight`, machine rows also pay for lying below the highest human ones.
Tensor training_loss(const Tensor& logits, const Tensor& machine, double ranking_weight = 0);

// AdamW, with gradients clipped to a norm of 1. Biases and norms do not decay.
class Optimizer {
 public:
  Optimizer(const Parameters& parameters, double weight_decay);

  void forget_gradients();
  std::vector<Tensor> gradients() const;  // Zeros for a parameter that no loss has reached.
  void step(double learning_rate);        // The gradients stay on the parameters, clipped.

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
