# shellcheck shell=bash
# What the scripts share: finding or installing their tools, and building.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
tools=$root/.tools
built_jar=$root/cordon-cli/target/cordon.jar
caches=(run exec action)
CODEX_VERSION=0.169.0
MAVEN_VERSION=3.10.3

say() { printf '%s\n' "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}

on_macos() { [ "$(uname -s)" = Darwin ]; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
  command -v apt-get >/dev/null || die "please install: $*"
  say "Installing with apt-get: $*"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

# need PROGRAM-OR-FILE:PACKAGE... installs the Debian package of each one that is missing.
need() {
  local pair missing=()
  for pair in "$@"; do
    [ -e "${pair%:*}" ] && [[ $pair = /* ]] && continue
    PATH=$PATH:/usr/sbin:/sbin command -v "${pair%:*}" >/dev/null || missing+=("${pair##*:}")
  done
  [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
}

# Sets JAVA_HOME to the first JDK of version 25 or later.
find_jdk() {
  local javac home version
  javac=$(command -v javac) && javac=$(readlink -f "$javac")
  for home in "${JAVA_HOME:-}" "${JAVA_HOME_25_X64:-}" "${JAVA_HOME_25_ARM64:-}" "${javac%/bin/javac}" /usr/lib/jvm/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home /opt/java/* "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "$tools/jdk/lib/jvm"; do
    [[ -x $home/bin/javac && -r $home/release ]] || continue
    version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
    if [ "${version:-0}" -ge 25 ]; then
      JAVA_HOME=$(readlink -f "$home")
      export JAVA_HOME
      return 0
    fi
  done
  return 1
}

need_jdk() {
  find_jdk && return
  if command -v micromamba >/dev/null; then
    say "Installing with micromamba, in $tools/jdk: openjdk 25"
    micromamba create -q -y -p "$tools/jdk" -c conda-forge 'openjdk=25' >&2
  else
    apt_install openjdk-25-jdk-headless || true
  fi
  find_jdk || die "Cordon needs JDK 25 or later. Install one, and set JAVA_HOME to it."
}

# Puts Maven 3.10 or later on PATH. An older one, such as Debian's, fetches it.
need_maven() {
  local home=$tools/maven/apache-maven-$MAVEN_VERSION
  need mvn:maven
  # Maven obeys a .mvn in or above its directory, which may be an untrusted checkout.
  [[ $(cd / && mvn --batch-mode --version 2>/dev/null) =~ Apache\ Maven\ 3\.[0-9]\. ]] || return 0
  if [ ! -x "$home/bin/mvn" ]; then
    say "Unpacking in $tools/maven: Maven $MAVEN_VERSION"
    mkdir -p "$tools/maven"
    (cd "$tools/maven" && mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy \
      "-Dartifact=org.apache.maven:apache-maven:$MAVEN_VERSION:tar.gz:bin" -DoutputDirectory=. >&2 && tar -x -f ./*.tar.gz && rm ./*.tar.gz) ||
      die "Cordon needs Maven 3.10 or later. Install it, and put it on PATH."
  fi
  PATH=$home/bin:$PATH
}

# Puts Node.js 26 or later on PATH: the machine's, or else conda-forge's.
need_node() {
  ! node -e 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' 2>/dev/null || return 0
  if [ ! -x "$tools/node/bin/node" ]; then
    command -v micromamba >/dev/null || die "please install Node.js 26 or later, or else micromamba, which fetches it."
    say "Installing with micromamba, in $tools/node: nodejs 26"
    micromamba create -q -y -p "$tools/node" -c conda-forge nodejs=26 >&2
    chmod -R a+rX "$tools/node"
  fi
  PATH=$tools/node/bin:$PATH
}

# Prints the directory above the "bin" in which a program really lies.
home_of() { dirname "$(dirname "$(readlink -f "$(command -v "$1")")")"; }

# need_npm NAME PACKAGE@VERSION installs a package in $tools/NAME.
need_npm() {
  need_node
  [ "$(cat "$tools/$1/installed" 2>/dev/null)" != "$2" ] || return 0
  say "Installing with npm, in $tools/$1: $2"
  mkdir -p "$tools/$1"
  npm install --prefix "$tools/$1" --ignore-scripts --no-save --no-package-lock --loglevel=error "$2" >&2
  chmod -R a+rX "$tools/$1"
  echo "$2" >"$tools/$1/installed"
}

# need_conda NAME PROGRAM... makes each program a file in $tools/NAME/bin: the one on PATH, or else conda-forge's.
need_conda() {
  local prefix=$tools/$1 program missing=()
  shift
  for program in "$@"; do
    [ -x "$prefix/bin/$program" ] || command -v "$program" >/dev/null || missing+=("$program")
  done
  if [ ${#missing[@]} != 0 ]; then
    command -v micromamba >/dev/null || die "please install micromamba, or else: ${missing[*]}"
    say "Installing with micromamba, in $prefix: ${missing[*]}"
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "${missing[@]}" >&2
  fi
  for program in "$@"; do
    [ -x "$prefix/bin/$program" ] || install -D "$(command -v "$program")" "$prefix/bin/$program"
  done
  chmod -R a+rX "$prefix"
}

# Makes $tools/java-17 a link to a Java that is too old for Cordon: Debian's, or else conda-forge's.
need_java_17() {
  local home
  home=/usr/lib/jvm/java-17-openjdk-$(dpkg --print-architecture)
  if [ ! -x "$home/bin/java" ]; then
    home=openjdk-17/lib/jvm
    if [ ! -x "$tools/$home/bin/java" ]; then
      command -v micromamba >/dev/null || die "please install micromamba, or else: openjdk-17-jre-headless"
      say "Installing with micromamba, in $tools/openjdk-17: openjdk 17"
      micromamba create -q -y -p "$tools/openjdk-17" -c conda-forge openjdk=17 >&2
      chmod -R a+rX "$tools/openjdk-17"
    fi
  fi
  ln -sfn "$home" "$tools/java-17"
}

# Without the JDK that the package would bring.
need_gradle() {
  [ ! -e "$tools/gradle/bin/gradle" ] || return 0
  command -v micromamba >/dev/null || die "please install micromamba, which fetches Gradle."
  say "Installing with micromamba, in $tools/gradle: gradle"
  micromamba create -q -y -p "$tools/gradle" -c conda-forge --no-deps 'gradle>=9.1' >&2
  chmod -R a+rX "$tools/gradle"
}

# Unpacks sudo-rs in $tools, with the C library that it was built for. Debian has it from release 13 on.
need_sudo_rs() (
  [ ! -d "$tools/sudo-rs" ] || exit 0
  say "Unpacking in $tools/sudo-rs: sudo-rs"
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
  mkdir -p lists/partial
  apt=(apt-get -qq -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache" -o APT::Sandbox::User=root)
  "${apt[@]}" update >&2
  if ! "${apt[@]}" download sudo-rs libc6 2>/dev/null; then
    # shellcheck disable=SC2016
    "${apt[@]}" indextargets --format 'deb $(REPO_URI) trixie main' 'Label: Debian' | sed -n 1p >sources.list
    apt+=(-o "Dir::Etc::SourceList=$scratch/sources.list" -o Dir::Etc::SourceParts=-)
    "${apt[@]}" update >&2
    "${apt[@]}" download sudo-rs libc6 >&2
  fi
  for package in *.deb; do dpkg --extract "$package" "$tools/sudo-rs"; done
)

# The newest JDK for Windows that conda-forge has. wine-tests marks a copy of Cordon's classes as fit for it.
need_windows_jdk() {
  [ ! -e "$tools/windows-jdk/Library/lib/jvm/bin/java.exe" ] || return 0
  command -v micromamba >/dev/null || die "please install micromamba, which fetches a JDK for Windows."
  say "Installing with micromamba, in $tools/windows-jdk: openjdk 24 for Windows"
  CONDA_OVERRIDE_WIN=10 micromamba create -q -y -p "$tools/windows-jdk" --platform win-64 -c conda-forge openjdk=24.0.2 >&2
  chmod -R a+rX "$tools/windows-jdk"
}

# Lays Codex out as a global install with npm does on Windows.
need_windows_codex() {
  npm_config_os=win32 npm_config_cpu=x64 need_npm codex-windows "@openai/codex@$CODEX_VERSION"
  echo '@exit /b 1' >"$tools/codex-windows/codex.cmd"
}

# Adds to $stage what the tests under Wine need.
stage_wine() {
  local wine=$stage/wine jar=$stage/lib/cordon/cordon.jar
  mkdir -p "$wine"/{classes,patch}
  cp -R "$root/cordon-sandbox/target/test-classes/." "$wine/classes"
  x86_64-w64-mingw32-gcc -municode -o "$wine/helper.exe" "$wine/classes/windows_helper.c"
  x86_64-w64-mingw32-gcc -shared -o "$wine/bcryptprimitives.dll" "$root/cordon-acceptance/src/wine/bcryptprimitives.c"
  "$JAVA_HOME/bin/javac" -cp "$jar:$wine/classes:$stage/dependency/*" -d "$wine/patch" \
    "$root/cordon-acceptance/src/wine/ThisMachine.java"
  cp "$root/cordon-acceptance/src/wine/LowerClasses.java" "$wine"
  cp "$jar" "$wine/pretending.jar"
  "$JAVA_HOME/bin/jar" --update --file "$wine/pretending.jar" -C "$wine/patch" dev -C "$wine/classes" dev/cordon/sandbox/windows
  chmod -R a+rX "$wine"
}

need_codex() { need_npm codex "@openai/codex@$CODEX_VERSION"; }

maven() {
  need_jdk
  need_maven
  (cd "$root" && mvn --batch-mode --no-transfer-progress "$@")
}

# shellcheck disable=SC2120
build() {
  say "Building Cordon (Maven fetches what it lacks)"
  maven --quiet -Dmaven.test.skip=true "$@" package >&2
}

# Prints a word so that a shell reads it back unchanged.
quote() { printf "'%s'" "${1//\'/\'\\\'\'}"; }

# train COMMAND PREFIX builds the start-up cache for a command. It runs the launcher's own text, since the JVM accepts a
# cache only with the options that made it. The cache gets no machine code, which JDK 25 would run on a processor that
# lacks its instructions.
# shellcheck disable=SC2016
train() {
  local scratch launcher record create program=$2/bin/cordon
  scratch=$(mktemp -d)
  launcher=$(<"$program")
  record=${launcher/'-XX:AOTCache="$cordon_cache"'/'-XX:AOTMode=record -XX:AOTConfiguration="$2/aot"'}
  create=${launcher/'-XX:AOTCache='/'-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:AOTMode=create -XX:AOTConfiguration="$2/aot" -XX:AOTCache='}
  rm -f "$2/lib/cordon/$1.aot"
  if ! {
    sh -c "${record//cli.Cordon/cli.Training}" "$program" "$1" "$scratch" && sh -c "$create" "$program" "$1" "$scratch"
  } </dev/null >"$scratch/log" 2>&1; then
    cat "$scratch/log" >&2
    say "warning: no start-up cache was built for 'cordon $1', so it will start more slowly."
  fi
  rm -rf "$scratch"
}

# link_runtime PREFIX [JLINK-OPTION]... adds a Java runtime with the modules that the installed jar refers to. Libraries
# refer to java.desktop only for annotations that they can do without, and it would bring X11.
link_runtime() {
  local lib=$1/lib/cordon modules
  shift
  modules=$("$JAVA_HOME/bin/jdeps" -J-XX:TieredStopAtLevel=1 -summary --ignore-missing-deps --multi-release 25 "$lib/cordon.jar" |
    awk '$NF ~ /^(java|jdk)\./ && $NF != "java.desktop" { print $NF }' | paste -s -d , -)
  rm -rf "$lib/runtime"
  "$JAVA_HOME/bin/jlink" -J-XX:TieredStopAtLevel=1 --add-modules "$modules" --no-header-files --no-man-pages \
    --output "$lib/runtime" "$@" >&2
}

# write_launcher FILE [PREFIX JAVA ENV]
write_launcher() {
  local launcher
  launcher=$(<"$root/scripts/lib/launcher.sh")
  # Not by substitution, in which the bash of macOS keeps the quotes.
  launcher=${launcher%%@PREFIX@*}$(quote "${2:-}")${launcher#*@PREFIX@}
  launcher=${launcher%%@JAVA@*}$(quote "${3:-}")${launcher#*@JAVA@}
  launcher=${launcher%%@ENV@*}${4:-}${launcher#*@ENV@}
  rm -f "$1"
  printf '%s\n' "$launcher" >"$1"
  chmod 755 "$1"
}

# install_jar JAR PREFIX installs a jar and its launcher.
install_jar() {
  local jar=$1 prefix lib java env
  shift
  umask 022
  mkdir -p -- "$1/bin" "$1/lib/cordon" || die "cannot create $1. Choose another prefix, or run this as its owner."
  prefix=$(cd -- "$1" && pwd -P)
  [[ $prefix != *[:=]* ]] || die "the prefix cannot contain ':' or '='."
  lib=$prefix/lib/cordon
  for env in /usr/bin/env /usr/bin/gnuenv ''; do
    [ -n "$env" ] || on_macos || die "Cordon needs an env with --block-signal. Install GNU coreutils 8.31 or later."
    ! "$env" --block-signal=INT true 2>/dev/null || break
  done
  rm -f "$lib"/*.aot
  install -m 644 "$jar" "$lib/cordon.jar"

  # A JDK in the checkout or in someone's home may go away, or be closed to other accounts.
  java=$JAVA_HOME/bin/java
  if [[ $JAVA_HOME = "$root"/* || ! $JAVA_HOME =~ ^/(usr|opt|nix)/ ]]; then
    say "Copying the Java runtime to $lib/runtime"
    link_runtime "$prefix" --generate-cds-archive
    java=$lib/runtime/bin/java
  fi
  write_launcher "$prefix/bin/cordon" "$prefix" "$java" "$env"
  chmod -R a+rX "$lib"
}

# complete_install PREFIX adds the man page, the completions and the start-up caches to a jar and its launcher.
complete_install() {
  local cache
  "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -cp "$built_jar" dev.cordon.cli.Manual "$1/share"
  ! on_macos || return 0
  "$JAVA_HOME/bin/java" -cp "$built_jar" "$root/cordon-cli/src/build/UpgradeClasses.java" "$1/lib/cordon/cordon.jar"
  for cache in "${caches[@]}"; do
    train "$cache" "$1"
  done
  chmod -R a+rX "$1/lib/cordon"
}

# install_built PREFIX installs the jar that was last built.
install_built() {
  install_jar "$built_jar" "$1"
  complete_install "$1"
}

# Makes a scratch directory, $stage, with the classes that drive Cordon from outside.
make_stage() {
  stage=$(mktemp -d /var/tmp/cordon-stage.XXXXXX)
  trap 'rm -rf "$stage"' EXIT
  cp -R "$root"/cordon-acceptance/target/{classes,dependency} "$stage"
  mkdir "$stage/action"
  (cd "$root" && cp -R action.yml comment examples scripts "$stage/action")
  # The system's own may be older, and the directory that holds Node.js may hold much else.
  mkdir "$stage/toolchain"
  ln -s /opt/node/bin/{node,npm,npx} /opt/maven/bin/mvn "$stage/toolchain"
  chmod -R a+rX "$stage"
}

# Makes $stage, and installs the last build in it.
stage_build() {
  make_stage
  install_built "$stage"
}

# Makes $stage, with the packages of the last build, and unpacks the tar.gz in it.
stage_packages() {
  make_stage
  "$root/scripts/package" --for-tests "$stage/packages"
  tar -x -p -f "$stage"/packages/*.tar.gz --strip-components=1 --no-same-owner -C "$stage"
}

# Adds to $stage what scripts/lib/own-build needs: a repository of the source as it is now.
stage_source() {
  mkdir "$stage/source"
  (cd "$root" && tar -c --exclude target pom.xml .mvn .gitignore .gitattributes action.yml comment docs scripts cordon-*) |
    tar -x -C "$stage/source"
  git -C "$stage/source" init --quiet --initial-branch=main
  git -C "$stage/source" add .
  git -C "$stage/source" -c user.name=Test -c user.email=test@example.invalid -c commit.gpgSign=false commit --quiet --no-verify -m Source
  chmod -R a+rX "$stage/source"
  maven_cache=$(maven --offline --non-recursive -X validate | sed -n 's/.*Using local repository at //p' | sed -n 1p)
}

# in_throwaway_host ACCOUNT COMMAND... runs a command there, with the staged Cordon and the peers on the PATH.
in_throwaway_host() {
  local account=$1
  shift
  need unshare:util-linux ip:iproute2 useradd:passwd sudo:sudo
  as_root "$root/scripts/lib/throwaway-host" "$account" \
    --share "$stage:$stage" --share "$tools:/opt/tools" --share "$JAVA_HOME:/opt/jdk" \
    ${maven_cache:+--share "$maven_cache:/opt/maven-cache"} \
    --share "$(home_of node):/opt/node" --share "$(home_of mvn):/opt/maven" \
    env "ACTION_SOURCE=$stage/action" \
    "PATH=$stage/bin:/opt/tools/codex/node_modules/.bin:/opt/tools/claude/node_modules/.bin:/opt/tools/srt/node_modules/.bin:/opt/jdk/bin:$stage/toolchain:/usr/bin:/usr/sbin:/opt/tools/actions/bin:/opt/tools/gradle/bin" \
    "CLASSPATH=$stage/classes:$stage/test-classes:$stage/dependency/*" "$@"
}
