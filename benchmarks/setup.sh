#!/usr/bin/env bash
# Fetches the benchmarks' text and builds KenLM's programs. For Debian 12 with micromamba, as root.
set -euo pipefail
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
  python3 -m venv "$work/datatrove"
  "$work/datatrove/bin/pip" install --quiet 'datatrove[io,processing]==0.10.*' spacy kenlm
fi

# The judge of generated sentences.
if [ ! -d "$work/judge" ]; then
  python3 -m venv "$work/judge"
  "$work/judge/bin/pip" install --quiet 'torch==2.13.*' transformers
fi

if [ ! -d "$work/opengrm" ]; then
  micromamba create --yes --quiet --prefix "$work/opengrm" --channel conda-forge ngram
fi

if [ ! -x "$work/kenlm/bin/lmplz" ]; then
  apt-get install -y -qq build-essential cmake python3-pip zlib1g-dev libbz2-dev liblzma-dev \
    libboost-program-options-dev libboost-system-dev libboost-thread-dev libboost-test-dev
  python3 -m pip download --quiet --no-deps --no-binary kenlm kenlm==0.3.0
  tar --extract --file kenlm-0.3.0.tar.gz
  cmake -S kenlm-0.3.0 -B "$work/kenlm" -DCMAKE_BUILD_TYPE=Release
  cmake --build "$work/kenlm" --parallel "$(nproc)" --target lmplz build_binary query
fi
