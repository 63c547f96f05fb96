#include "detect/nn/team.hpp"

#include <format>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include "detect/base/error.hpp"
#include "detect/base/log.hpp"

namespace detect::nn {
namespace {

using Gloo = c10d::ProcessGroupGloo;

// The others may still be reading their data, or waiting in a queue.
constexpr std::chrono::minutes kPatience(30);

std::pair<std::string, uint16_t> parse_address(const std::string& address) {
  const size_t colon = address.rfind(':');
  const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
  if (colon == 0 || port.empty() || port.size() > 5 ||
      port.find_first_not_of("0123456789") != std::string::npos || std::stoi(port) == 0 ||
      std::stoi(port) > UINT16_MAX)
    throw UsageError(std::format("--meet {} is not HOST:PORT, such as localhost:29500", address));
  return {address.substr(0, colon), std::stoi(port)};
}

// As PyTorch chooses it, except that processes on one machine stay off its network.
std::shared_ptr<gloo::transport::Device> choose_interface(const std::string& host) {
  if (const char* name = std::getenv("GLOO_SOCKET_IFNAME")) return Gloo::createDeviceForInterface(name);
  if (host == "localhost" || host == "127.0.0.1") return Gloo::createDeviceForHostname("127.0.0.1");
  return Gloo::createDefaultDevice();
}

}  // namespace

struct Team::Group {
  c10::intrusive_ptr<c10d::Backend> backend;
};

Team::Team(size_t rank, size_t size, const std::string& address) : rank_(rank), size_(size) {
  const auto [host, port] = parse_address(address);
  log::info(std::format("waiting for {} processes at {}", size, address));
  try {
    const auto store = c10::make_intrusive<c10d::TCPStore>(
        host,
        c10d::TCPStoreOptions{.port = port, .isServer = leads(), .numWorkers = size, .timeout = kPatience});
    const auto options = Gloo::Options::create(kPatience);
    options->devices = {choose_interface(host)};
    group_ = std::make_shared<Group>(c10::make_intrusive<Gloo>(store, rank, size, options));
  } catch (const c10::Error& error) {
    throw Error(
        std::format("the processes could not meet at {}: {}", address, error.what_without_backtrace()));
  }
}

void Team::sum(std::span<float> values) const {
  if (!group_) return;
  std::vector tensors{at::from_blob(values.data(), {std::ssize(values)}, at::kFloat)};
  try {
    group_->backend->allreduce(tensors)->wait();
  } catch (const std::exception& error) {
    throw Error(
        std::format("another process has stopped; start them all again to resume ({})", error.what()));
  }
}

bool Team::agrees_on(uint64_t value) const {
  std::vector<float> bits(64);
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = (value >> i) & 1;
  sum(bits);
  return std::ranges::all_of(bits, [&](float count) { return count == 0 || count == size_; });
}

}  // namespace detect::nn
