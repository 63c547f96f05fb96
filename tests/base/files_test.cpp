#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "support/scratch.hpp"

namespace detect::test {

TEST(AtomicFile, LeavesTheOldFileAndNoLitterWithoutCommit) {
  const Scratch scratch;
  const auto path = scratch.write("out", "old");
  AtomicFile(path).stream() << "new";
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(AtomicFile, KeepsAPrivateFilePrivate) {
  const Scratch scratch;
  const auto path = scratch.write("out", "old");
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, owner_only);
  write_file(path, "new");
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), owner_only);
}

TEST(AtomicFile, RefusesAMissingFolderAtOnce) {
  const Scratch scratch;
  EXPECT_THAT([&] { const AtomicFile file(scratch / "absent/out"); }, fails_with("No such file"));
}

TEST(Hash, GivesThePublishedValues) {
  EXPECT_EQ(hash_hex(""), "2d06800538d394c2");
  EXPECT_EQ(sha256_hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(git_blob_hex(""), "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
}

TEST(Log, SpellsOutControlCharacters) { EXPECT_EQ(log::printable("é\033[2J\u009b"), "é\\x1b[2J\\x9b"); }

}  // namespace detect::test
