#!/bin/sh
# Starts Cordon's JVM. An install fills in the three paths. A package leaves them empty, and is found from this file.
cordon_prefix=@PREFIX@
cordon_java=@JAVA@
cordon_env=@ENV@

# These would steer the JVM, or are set for it below. Cordon gets them back under another name, to pass on as the
# policy says.
for cordon_name in JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS JDK_AOT_VM_OPTIONS _JAVA_LAUNCHER_DEBUG _JAVA_SR_SIGNUM \
  LD_PRELOAD LD_AUDIT LD_LIBRARY_PATH LC_ALL; do
  eval "[ -z \"\${$cordon_name+set}\" ] || export CORDON_SAVED_$cordon_name=\"\$$cordon_name\""
  unset "$cordon_name"
done

# The JVM cannot start without a current directory.
if [ -z "${PWD:-}" ] || { [ ! -e "$PWD" ] && ! pwd -P >/dev/null 2>&1; }; then
  echo "cordon: the current directory no longer exists. Change to one that does." >&2
  exit 125
fi

if [ -z "$cordon_prefix" ]; then
  # Only a path that is relative, or passes a link, costs a process. The PATH could lead into the workspace.
  cordon_self=$0
  cordon_link=$0
  case $0 in
  [!/]* | */./* | */../* | *//*) ;;
  *) while [ -n "$cordon_link" ] && [ ! -L "$cordon_link" ]; do cordon_link=${cordon_link%/*}; done ;;
  esac
  [ -z "$cordon_link" ] || cordon_self=$(command -p readlink -f -- "$0")
  cordon_prefix=${cordon_self%/*/*}
  cordon_java=$cordon_prefix/lib/cordon/runtime/bin/java
  case $cordon_prefix in *[:=]*)
    echo "cordon: Java cannot start from $cordon_prefix. Move it to a path without ':' or '='." >&2
    exit 125
    ;;
  esac
  if [ ! -x "$cordon_java" ]; then
    echo "cordon: $cordon_java is missing. Keep the unpacked files together, and link to bin/cordon rather than copy it." >&2
    exit 125
  fi
  cordon_env=/usr/bin/gnuenv
  [ -x "$cordon_env" ] || cordon_env=/usr/bin/env
fi

# macOS has no /proc, and no env that blocks signals. There the JVM takes them itself.
if [ -z "$cordon_env" ]; then
  LC_ALL=en_US.UTF-8 exec "$cordon_java" -XX:+DisableAttachMechanism -XX:-UsePerfData -XX:+SuppressFatalErrorMessage \
    -XX:-CreateCoredumpOnCrash -Xlog:disable -XX:+UseSerialGC -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED \
    -Dcordon.prefix="$cordon_prefix" -cp "$cordon_prefix/lib/cordon/cordon.jar" dev.cordon.cli.Cordon "$@"
fi

# The JVM's own files would take the place of a closed stream.
[ -e "/proc/$$/fd/0" ] || exec </dev/null
[ -e "/proc/$$/fd/1" ] || exec >/dev/null
[ -e "/proc/$$/fd/2" ] || exec 2>/dev/null

# The JVM forgets which signals were ignored.
while read -r cordon_field cordon_ignored; do
  [ "$cordon_field" != SigIgn: ] || break
done <"/proc/$$/status"

case ${1:-} in
exec | proxy | host) cordon_cache=$cordon_prefix/lib/cordon/exec.aot ;;
action | comment | codex | drop-sudo) cordon_cache=$cordon_prefix/lib/cordon/action.aot ;;
*) cordon_cache=$cordon_prefix/lib/cordon/run.aot ;;
esac

# The optimising compiler costs a short run time and memory. A proxy lives long, and needs it for fast TLS.
cordon_compiler=1
[ "${1:-}" != proxy ] || cordon_compiler=4

# Blocked signals wait for Cordon to take them. The JVM may not be attached to, and writes no dump or log, since it
# may hold a key. Compiling the training run's methods at once would take a processor from the start-up.
exec "$cordon_env" --block-signal=HUP,INT,QUIT,USR1,USR2,ALRM,TERM,WINCH LC_ALL=C.UTF-8 _JAVA_SR_SIGNUM=60 "$cordon_java" \
  -Xrs -XX:+DisableAttachMechanism -XX:-UsePerfData -XX:+SuppressFatalErrorMessage -XX:-CreateCoredumpOnCrash \
  -Xlog:disable -XX:-MaxFDLimit -XX:+UseSerialGC -XX:TieredStopAtLevel="$cordon_compiler" -Xms32m \
  -XX:+UnlockDiagnosticVMOptions -XX:-AOTReplayTraining --enable-native-access=ALL-UNNAMED \
  -Dpicocli.disable.closures=true '-Dpicocli.converters.excludes=java\.(sql|time|nio).*' \
  -Dio.netty.machineId=02:00:00:00:00:01 -Dio.netty.leakDetection.level=disabled -Dio.netty.jfr.enabled=false \
  -Dcordon.prefix="$cordon_prefix" -Dcordon.ignoredSignals="${cordon_ignored:-0}" \
  -XX:AOTCache="$cordon_cache" -cp "$cordon_prefix/lib/cordon/cordon.jar" dev.cordon.cli.Cordon "$@"
