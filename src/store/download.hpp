#pragma once

#include <map>
#include <ostream>
#include <string>

namespace detect::store {

// Writes what `url` holds to `out`, following redirects; the token goes to the first host alone.
// Returns the first value seen of each header that describes a hub file. Throws DownloadError.
std::map<std::string, std::string> download(const std::string& url, const std::string& token,
                                            std::ostream& out);

}  // namespace detect::store
