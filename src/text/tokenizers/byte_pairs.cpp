// Byte-level BPE: GPT-2 and RoBERTa.
#include <unicode/unistr.h>

#include <array>
#include <queue>

#include "text/tokenizers/subwords.hpp"

namespace detect::text {
namespace {

// The vocabulary spells each byte as a visible character: itself if it can, or else the next from U+0100.
std::array<int32_t, 256> byte_ids(const Vocabulary& vocabulary) {
  std::array<int32_t, 256> ids{};
  for (int byte = 0, spare = 0x100; byte < 256; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    std::string spelling;
    icu::UnicodeString(visible ? byte : spare++).toUTF8String(spelling);
    ids[byte] = vocabulary.at(spelling);
  }
  return ids;
}

class BytePairs final : public Subwords {
 public:
  explicit BytePairs(const TokenizerFile& file) {
    require_step(file, "normalizer", "none");
    require_step(file, "pre_tokenizer", "ByteLevel");
    if (file["pre_tokenizer"].value("add_prefix_space", false))
      throw Error("add_prefix_space is not supported");
    const Vocabulary vocabulary = read_vocabulary(file);
    byte_ids_ = byte_ids(vocabulary);
    for (const auto& merge : file["model"]["merges"]) {
      const std::string pair = merge.is_array()
                                   ? merge.at(0).get<std::string>() + ' ' + merge.at(1).get<std::string>()
                                   : merge.get<std::string>();
      const std::string left = pair.substr(0, pair.find(' '));
      const std::string right = pair.substr(left.size() + 1);
      merges_.emplace(std::pair(vocabulary.at(left), vocabulary.at(right)),
                      Merge{static_cast<int>(merges_.size()), vocabulary.at(left + right)});
    }
  }

  void encode(std::string_view text, std::vector<Token>& tokens) const override {
    for (const Span word : words_.find_all(text)) encode_word(word.of(text), word.begin, tokens);
  }

 private:
  struct Merge {
    int rank;
    int32_t id;
  };
  struct Symbol {
    int32_t id;  // -1 once merged into the one before.
    int previous;
    int next;
  };

  // A heap of candidate merges keeps a very long word from taking quadratic time.
  void encode_word(std::string_view word, size_t offset, std::vector<Token>& tokens) const {
    const int size = word.size();
    std::vector<Symbol> symbols(size);
    for (int i = 0; i < size; ++i)
      symbols[i] = {byte_ids_[static_cast<unsigned char>(word[i])], i - 1, i + 1};
    const auto merge_at = [&](int at) -> const Merge* {
      if (at < 0 || symbols[at].next == size) return nullptr;
      const auto found = merges_.find({symbols[at].id, symbols[symbols[at].next].id});
      return found == merges_.end() ? nullptr : &found->second;
    };
    std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> candidates;
    const auto offer = [&](int at) {
      if (const Merge* merge = merge_at(at)) candidates.emplace(merge->rank, at);
    };
    for (int i = 0; i < size; ++i) offer(i);
    while (!candidates.empty()) {
      const auto [rank, at] = candidates.top();
      candidates.pop();
      const Merge* merge = merge_at(at);
      if (merge == nullptr || merge->rank != rank) continue;
      Symbol& absorbed = symbols[symbols[at].next];
      symbols[at].id = merge->id;
      symbols[at].next = absorbed.next;
      if (absorbed.next < size) symbols[absorbed.next].previous = at;
      absorbed.id = -1;
      offer(symbols[at].previous);
      offer(at);
    }
    for (int at = 0; at < size; at = symbols[at].next) {
      tokens.push_back({symbols[at].id, {offset + at, offset + symbols[at].next}});
    }
  }

  // PCRE2's \s differs from Unicode's white space in U+180E, so the property is named.
  Regex words_{
      R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\p{WSpace}\p{L}\p{N}]+|\p{WSpace}+(?!\P{WSpace})|\p{WSpace}+)"};
  std::array<int32_t, 256> byte_ids_{};
  boost::unordered_flat_map<std::pair<int32_t, int32_t>, Merge> merges_;
};

}  // namespace

std::shared_ptr<Subwords> make_byte_pairs(const TokenizerFile& file) {
  return std::make_shared<BytePairs>(file);
}

}  // namespace detect::text
