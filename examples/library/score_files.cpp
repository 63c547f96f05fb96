// score_files MODEL FILE...: prints each text file's verdict.
#include <detect/detect.hpp>
#include <fstream>
#include <iostream>
#include <sstream>

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: score_files MODEL FILE...");
  const detect::Scorer scorer(argv[1]);
  for (int i = 2; i < argc; ++i) {
    std::ostringstream text;
    if (!(text << std::ifstream(argv[i]).rdbuf()))
      throw std::runtime_error(std::string("cannot read ") + argv[i]);
    const detect::Result result = scorer.score(text.str());
    std::cout << argv[i] << ' ' << (result.status == "ok" ? result.verdict : result.status) << ' '
              << result.probability << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
