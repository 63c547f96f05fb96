#include "nn/core/optimizer.hpp"

#include <algorithm>

namespace detect::nn {
namespace {

std::vector<Tensor> gradients_of(const std::vector<Tensor>& parameters) {
  std::vector<Tensor> all;
  all.reserve(parameters.size());
  for (const Tensor& parameter : parameters) {
    if (!parameter.grad().defined()) parameter.mutable_grad() = parameter.new_zeros(parameter.sizes());
    all.push_back(parameter.grad());
  }
  return all;
}

// The logistic loss of each machine row against a soft maximum of the human ones.
Tensor ranking_loss(const Tensor& odds, const Tensor& machine) {
  const Tensor humans = odds.masked_select(machine < 0.5);
  const Tensor machines = odds.masked_select(machine >= 0.5);
  if (humans.numel() == 0 || machines.numel() == 0) return odds.new_zeros({});
  const Tensor lead = machines - (humans.logsumexp(0) - std::log(humans.numel()));
  return at::binary_cross_entropy_with_logits(lead, lead.new_ones(lead.sizes()));
}

}  // namespace

Tensor machine_logit(const Tensor& logits, int64_t label) {
  if (logits.size(1) == 1) return logits.select(1, 0);
  return logits.select(1, label) -
         at::cat({logits.slice(1, 0, label), logits.slice(1, label + 1)}, 1).logsumexp(1);
}

Tensor training_loss(const Tensor& logits, const Tensor& machine, double ranking_weight) {
  const Tensor odds = machine_logit(logits);
  const Tensor loss = at::binary_cross_entropy_with_logits(odds, machine);
  return ranking_weight > 0 ? loss + ranking_weight * ranking_loss(odds, machine) : loss;
}

Optimizer::Optimizer(const Parameters& parameters, double weight_decay) : groups_{{0}, {weight_decay}} {
  for (const auto& [name, parameter] : parameters) {
    if (!parameter.requires_grad()) continue;
    Group& group = groups_[parameter.dim() > 1 ? 1 : 0];
    group.parameters.push_back(state_[name] = parameter);
    group.first_moments.push_back(state_["first_moment." + name] = parameter.new_zeros(parameter.sizes()));
    group.second_moments.push_back(state_["second_moment." + name] = parameter.new_zeros(parameter.sizes()));
  }
  state_["steps"] = groups_[0].parameters[0].new_zeros({});
}

void Optimizer::forget_gradients() {
  for (Group& group : groups_) {
    for (Tensor& parameter : group.parameters) parameter.mutable_grad().reset();
  }
}

std::vector<Tensor> Optimizer::gradients() const {
  std::vector<Tensor> all;
  for (const Group& group : groups_)
    std::ranges::copy(gradients_of(group.parameters), std::back_inserter(all));
  return all;
}

void Optimizer::step(double learning_rate) {
  const at::NoGradGuard no_gradients;
  const Tensor divisor = at::stack(at::_foreach_norm(gradients())).norm().clamp_min(1);
  const Tensor steps = state_["steps"].add_(1);
  for (const Group& group : groups_) {
    at::_fused_adamw_(group.parameters, gradients_of(group.parameters), group.first_moments,
                      group.second_moments, {}, std::vector(group.parameters.size(), steps), learning_rate,
                      0.9, 0.999, group.weight_decay, 1e-8, false, false, divisor);
  }
}

}  // namespace detect::nn
