#!/usr/bin/env bash
# Fetches the benchmarks' text and builds KenLM's programs. For Debian 12 with uv and micromamba,
# as root.
set -euo pipefail
project=$(realpath "$(dirname "$0")/..")
python=$(cat "$project/.python-version")
work=${CHARLM_BENCHMARKS:-${TMPDIR:-/tmp}/charlm-benchmarks}
mkdir -p "$work/packages"
cd "$work/packages"

apt-get update -qq
apt-get install -y -qq time strace
for package in dict-gcide dict-wn dict-foldoc linux-doc-6.1 perl-doc python3.11-doc \
  dict-freedict-{eng-deu,deu-eng} debian-handbook rust-doc fortunes wordnet-base pci.ids \
  manpages-de manpages-fr manpages-pl manpages-ru manpages-uk \
  debian-reference-ja debian-faq-zh-cn maint-guide-zh-cn \
  fortunes-zh libreoffice-help-{zh-cn,ja,hi,km,dz} libreoffice-l10n-{th,he}; do
  if [ ! -d "$package" ]; then
    apt-get download -qq "$package"
    dpkg-deb --extract "$package"_*.deb "$package"
  fi
done

# In an environment of its own, since it holds other libraries back.
if [ ! -d "$work/datatrove" ]; then
  uv venv --quiet --python "$python" "$work/datatrove"
  uv pip install --quiet --python "$work/datatrove" 'datatrove[io,processing]==0.10.*' spacy
  "$project/.ci/kenlm" "$work/datatrove"
fi

# The judge of generated sentences.
if [ ! -d "$work/judge" ]; then
  uv venv --quiet --python "$python" "$work/judge"
  uv pip install --quiet --python "$work/judge" 'torch==2.16.*' transformers
fi

if [ ! -d "$work/opengrm" ]; then
  micromamba create --yes --quiet --prefix "$work/opengrm" --channel conda-forge ngram
fi

if [ ! -x "$work/kenlm/bin/lmplz" ]; then
  apt-get install -y -qq build-essential cmake zlib1g-dev libbz2-dev liblzma-dev \
    libboost-program-options-dev libboost-system-dev libboost-thread-dev libboost-test-dev
  uvx --quiet pip download --quiet --no-deps --no-binary kenlm kenlm==0.3.0
  tar --extract --file kenlm-0.3.0.tar.gz
  cmake -S kenlm-0.3.0 -B "$work/kenlm" -DCMAKE_BUILD_TYPE=Release
  cmake --build "$work/kenlm" --parallel "$(nproc)" --target lmplz build_binary query
fi
