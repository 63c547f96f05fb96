#include "detect/learn/logistic.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <numeric>

namespace detect::learn {

double LinearModel::operator()(std::span<const double> features) const {
  return std::inner_product(weights.begin(), weights.end(), features.begin(), intercept);
}

LinearModel fit_logistic(const Rows& rows, const std::vector<bool>& machine, double ridge) {
  return fit_logistic(rows, machine, std::vector(rows.front().size(), ridge));
}

LinearModel fit_logistic(const Rows& rows, const std::vector<bool>& machine, std::vector<double> ridges) {
  using Eigen::ArrayXd, Eigen::MatrixXd, Eigen::VectorXd;
  const Eigen::Index count = rows.size();
  const Eigen::Index width = rows.front().size();
  const double machines = std::ranges::count(machine, true);
  const double humans = count - machines;
  MatrixXd design = MatrixXd::Ones(count, width + 1);
  ArrayXd target(count);
  ArrayXd weight(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    for (Eigen::Index j = 0; j < width; ++j) design(i, j) = rows[i][j];
    target[i] = machine[i] ? (machines + 1) / (machines + 2) : 1 / (humans + 2);
    weight[i] = 0.5 / (machine[i] ? machines : humans);
  }
  ridges.push_back(0);  // The intercept's.
  const ArrayXd penalty =
      ArrayXd::Map(ridges.data(), width + 1) *
      (design.rowwise() - design.colwise().mean()).colwise().squaredNorm().transpose().array() / count;
  const auto loss = [&](const VectorXd& at) {
    const ArrayXd logit = design * at;
    return (weight * (logit.max(0) + (-logit.abs()).exp().log1p() - target * logit)).sum() +
           (penalty * at.array().square()).sum() / 2;
  };

  // Newton's method, halving any step that does not descend. The small ridge settles constant features.
  VectorXd solution = VectorXd::Zero(width + 1);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const ArrayXd chance = 1 / (1 + (-(design * solution).array()).exp());
    const VectorXd gradient =
        design.transpose() * (weight * (chance - target)).matrix() + (penalty * solution.array()).matrix();
    MatrixXd hessian = design.transpose() * (weight * chance * (1 - chance)).matrix().asDiagonal() * design;
    hessian.diagonal().array() += penalty + 1e-10;
    VectorXd step = hessian.ldlt().solve(gradient);
    if (!(gradient.dot(step) > 1e-14)) break;
    const double before = loss(solution);
    for (int halvings = 0; halvings < 40 && loss(solution - step) > before; ++halvings) step /= 2;
    solution -= step;
  }
  return {{solution.data(), solution.data() + width}, solution[width]};
}

LinearModel fit_least_squares(const Rows& rows, std::span<const double> targets) {
  const Eigen::Index width = rows.front().size();
  Eigen::MatrixXd design = Eigen::MatrixXd::Ones(rows.size(), width + 1);
  for (size_t i = 0; i < rows.size(); ++i)
    design.row(i).head(width) = Eigen::RowVectorXd::Map(rows[i].data(), width);
  Eigen::MatrixXd normal = design.transpose() * design;
  normal.diagonal().array() += 1e-9;  // Settles constant features.
  const Eigen::VectorXd solution =
      normal.ldlt().solve(design.transpose() * Eigen::VectorXd::Map(targets.data(), targets.size()));
  return {{solution.data(), solution.data() + width}, solution[width]};
}

stats::Calibration fit_platt(std::span<const stats::Scored> scored) {
  constexpr double kLeastSlope = 1e-9;
  Rows rows;
  std::vector<bool> machine;
  for (const auto& item : scored) {
    rows.push_back({item.score});
    machine.push_back(item.machine);
  }
  const LinearModel model = fit_logistic(rows, machine);
  if (model.weights[0] < kLeastSlope) return {kLeastSlope, 0};
  return {model.weights[0], model.intercept};
}

}  // namespace detect::learn
