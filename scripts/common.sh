# shellcheck shell=sh
# Functions shared by the scripts of this checkout.

say() {
  printf '%s\n' "$@" >&2
}

die() {
  say "$@"
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

# Waits for the lock file $1 and holds it until this shell ends, however it ends.
lock() {
  mkdir -p "${1%/*}"
  exec 9>"$1"
  if has flock; then
    flock 9
  else
    # macOS has no flock command.
    perl -e 'open(my $file, ">&=", 9) or die $!; flock($file, 2) or die $!'
  fi
}

# Runs Maven on the checkout that is the current folder.
maven() {
  has mvn || die 'Maven was not found.' 'Install JDK 17 or later and Maven, and put mvn on the PATH.'
  # In an ASCII locale Java cannot open a checkout whose path has an accent.
  # A build is over before the optimizing compiler pays for itself.
  LC_ALL=C.UTF-8 MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn -B --no-transfer-progress "$@"
}
