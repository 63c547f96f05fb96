# rattler-build build --recipe conda/recipe.yaml --output-dir OUT
# It builds this checkout, or the repository at $DETECT_GIT_URL. With DETECT_LIBTORCH=cuda, it builds for CUDA.
context:
  repository: ${{ env.get("DETECT_GIT_URL", default="") }}
  flavour: ${{ env.get("DETECT_LIBTORCH", default="cpu") }}

package:
  name: detect
  version: 0.3.0

source:
  - if: repository
    then:
      git: ${{ repository }}
    else:
      path: ..

build:
  string: ${{ flavour }}_${{ hash }}
  script:
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DPANDOC="$PREFIX/bin/pandoc" -DPDFTOTEXT="$PREFIX/bin/pdftotext" -DBUILD_TESTING=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - ${{ compiler("cxx") }}
    - sysroot_linux-64 >=2.28
    - cmake >=3.25,<5
    - ninja
    - pkg-config
  host:
    - libtorch >=2.10,<3 ${{ flavour }}*
    - onednn >=3.7,<4 *omp*
    - libhwy >=1.2,<2
    - icu >=75
    - pcre2 >=10.42,<11
    - eigen >=3.4
    - cli11 >=2.4,<3
    - nlohmann_json >=3.12,<4
    - spdlog >=1.14,<2
    - zlib >=1.3,<2
    - libparquet >=19
    - libarchive >=3.7,<4 lgpl*
    - libsvm >=332
    - libxgboost >=2,<4 cpu*
    - libprotobuf
    - libcurl >=8.5,<9
    - openssl >=3,<4
    - xxhash >=0.8,<0.9
    - libboost-headers >=1.84
    # Linked through those above.
    - libarrow
    - fmt
  run:
    - __glibc >=2.28
    - libtorch * ${{ flavour }}*
    - onednn * *omp*
    - libarchive * lgpl*
    - ${{ pin_compatible("libxgboost", upper_bound="x") }}
    - ${{ pin_compatible("libsvm", upper_bound="x") }}
    - pandoc >=3.1,<4
    - poppler >=24

tests:
  - script:
      - detect --version
      - pandoc --output essay.docx "$PREFIX/share/detect/examples/essays/model-written-libraries.md"
      - detect score --model lite --no-cache --format table "$PREFIX/share/detect/examples/essays" essay.docx
      - detect eval --dry-run configs/quick.json

about:
  summary: Tells machine-written text from human text, and says how sure it is
  description: The code is under Apache-2.0. The shipped weights are for non-commercial use; see their model card.
  license: Apache-2.0 AND CC-BY-NC-SA-4.0
  license_file:
    - LICENSE
    - models/README.md
