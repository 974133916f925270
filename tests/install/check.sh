#!/usr/bin/env bash
# Installs the working tree in every supported way, outside the checkout, and runs the main job each time.
#
#   tests/install/check.sh [CHECK...]
#
# Every build folder lies directly inside its sources, so ccache sees the commands of the main build again.
set -uo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
python=${PYTHON:-/usr/bin/python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
unset PYTHONPATH LD_LIBRARY_PATH
prefix=$work/prefix
export CCACHE_BASEDIR=$work

# Each consumer asks for the best capacity of the noiseless OR channel, which is log 2.
expect_log_2() { "$@" | tee /dev/stderr | grep -F 0.693147 >/dev/null; }
run_program() { expect_log_2 "$1" optimum -c or -s 10 --rule efficient --format csv; }
run_module() { expect_log_2 "$1" -c 'import antiphon; print(antiphon.optimum("or", s=10).capacity)'; }

make_repository() {
  git init -q repository
  git -C repository --work-tree="$root" add -A
  git -C repository -c user.name=check -c user.email= commit -qm 'Working tree'
  git -C repository reset -q --hard
}

# The sources are removed afterwards, so that nothing can lean on them.
install_from_archive() {
  [[ ! -d $prefix ]] || return 0
  meson setup repository/build repository -Dtests=disabled -Dpython=disabled
  meson dist -C repository/build --no-tests --formats gztar
  mkdir unpacked
  tar -xf repository/build/meson-dist/*.tar.gz -C unpacked --strip-components=1
  meson setup unpacked/build unpacked --prefix="$prefix" --libdir=lib -Dtests=disabled -Dinterpreter="$python"
  meson install -C unpacked/build
  find unpacked/build/apps -name '*.o' -exec nm --undefined-only --demangle --format=just-symbols {} + |
    grep '^antiphon::' | grep -vE '^antiphon::(cli|commands|text)::' | sort -u >used-by-apps
  rm -rf unpacked
}

check_archive() {
  install_from_archive
  run_program "$prefix/bin/antiphon"
  PYTHONPATH=$(dirname "$(dirname "$(find "$prefix" -name py.typed)")") run_module "$python"
}

check_headers() {
  install_from_archive
  # Between them they include only the standard library, whose names have no dot or slash.
  if grep -rE '#include <[^>]*[./]' "$prefix/include/antiphon"; then return 1; fi
  for header in "$prefix"/include/antiphon/*.hpp; do
    echo "#include <antiphon/${header##*/}>"
  done | c++ -std=c++20 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$prefix/include" -xc++ -
}

check_exports() {
  install_from_archive
  nm --dynamic --defined-only --demangle --format=just-symbols "$prefix/lib/libantiphon.so" >exported
  # The program and the module link statically, and so would not notice a missing ANTIPHON_API.
  if grep -vxFf exported used-by-apps; then return 1; fi
  if grep -vE '^((typeinfo|typeinfo name|vtable) for )?antiphon::' exported; then return 1; fi
  if grep -E '^[^(]*antiphon::(detail|commands|N_)' exported; then return 1; fi
}

check_pkg_config() {
  install_from_archive
  read -ra flags < <(PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig pkg-config --cflags --libs antiphon)
  c++ -std=c++20 "$root/tests/install/consumer/main.cpp" "${flags[@]}" -o by-pkg-config
  LD_LIBRARY_PATH=$prefix/lib expect_log_2 ./by-pkg-config
}

check_cmake() {
  install_from_archive
  cp -r "$root/tests/install/consumer" by-cmake
  cmake -S by-cmake -B by-cmake/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build by-cmake/build
  expect_log_2 by-cmake/build/consumer
}

# Its paths differ, so ccache cannot help: the build is unoptimised and has one vector target.
check_subproject() {
  cp -r "$root/tests/install/consumer" parent
  mkdir parent/subprojects
  printf '[wrap-git]\nurl = file://%s\nrevision = HEAD\n[provide]\ndependency_names = antiphon\n' \
    "$work/repository" >parent/subprojects/antiphon.wrap
  meson setup parent/build parent --buildtype=plain --force-fallback-for=antiphon \
    -Dcpp_args=-DHWY_COMPILE_ONLY_STATIC
  ninja -C parent/build
  expect_log_2 parent/build/consumer
}

offline=(--no-build-isolation --no-deps --no-index --no-cache-dir --config-settings=builddir=build)

install_in_environment() {
  "$python" -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install "${offline[@]}" "$2"
  run_program "$1/bin/antiphon"
  run_module "$1/bin/python"
  test -n "$(find "$1" -name py.typed)"
}

# Empty files stand in front of the system's libraries, so only the wheel's own copies can be loaded.
check_wheel() {
  local library
  git clone -q repository wheel-sources
  env -u ANTIPHON_BUILD wheel-sources/dev wheel
  mkdir wheels broken
  mv wheel-sources/dist/*.whl wheels
  ldd wheel-sources/build-wheel/apps/antiphon | awk '/=>/ && $1 !~ /^lib(c|m|gcc_s|stdc\+\+)\.so/ { print $1 }' >needed
  test -s needed
  while read -r library; do touch "broken/$library"; done <needed
  if LD_LIBRARY_PATH=$work/broken wheel-sources/build-wheel/apps/antiphon --version; then return 1; fi
  rm -rf wheel-sources
  LD_LIBRARY_PATH=$work/broken install_in_environment from-wheel wheels/antiphon-*.whl
}

check_git_url() { install_in_environment from-git "git+file://$work/repository"; }

(($#)) || set -- archive headers exports pkg_config cmake subproject wheel git_url
make_repository || exit
passed=0 failed=0
for name; do
  # In a condition, the shell would ignore -e.
  (set -e; "check_$name") >log 2>&1
  status=$?
  if ((status == 0)); then
    echo "ok    $name"
    passed=$((passed + 1))
  else
    tail -n 40 log
    echo "FAIL  $name"
    failed=$((failed + 1))
  fi
done
echo "$passed passed, $failed failed"
((failed == 0))
