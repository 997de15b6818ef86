#!/bin/sh
# Builds a release in dist/, with checksums and a Homebrew cask. Given an identity
# it signs and notarizes the app, which needs a Mac. See docs/macos.md.
set -eu

fail() {
	echo "release: $1" >&2
	exit "${2:-1}"
}

[ $# -eq 2 ] || fail "usage: scripts/release.sh VERSION DOWNLOAD_URL" 2
version=${1#v}
url=${2%/}
identity=${NODBAR_SIGN_IDENTITY:-}
profile=${NODBAR_NOTARY_PROFILE:-}

# Both go into the cask, which is Ruby.
case $version in '' | *[!0-9A-Za-z.+-]*) fail "the version may hold only letters, digits and . + -" 2 ;; esac
case $url in
*[!0-9A-Za-z:/._~%+@-]*) fail "the download URL holds a character that needs percent-encoding" 2 ;;
https://?*) ;;
*) fail "the download URL must start with https://" 2 ;;
esac
if [ -n "$identity$profile" ]; then
	[ -n "$identity" ] || fail "notarizing needs a signature: set NODBAR_SIGN_IDENTITY" 2
	[ -n "$profile" ] || fail "set NODBAR_NOTARY_PROFILE to a profile made by: xcrun notarytool store-credentials" 2
	command -v codesign >/dev/null || fail "signing with an identity needs a Mac: codesign was not found"
fi

cd "$(dirname "$0")/.."
app=dist/nodbar.app
zip=nodbar-$version-macos.zip
rm -f dist/nodbar.rb dist/SHA256SUMS
go run ./scripts/bundle -version "$version"

if [ -n "$identity" ]; then
	# A failure below must not leave the ad-hoc zip looking like the release.
	rm "dist/$zip"
	codesign --force --timestamp --options runtime --sign "$identity" \
		--identifier app.nodbar.hook "$app/Contents/MacOS/nodbar-hook"
	codesign --force --timestamp --options runtime --sign "$identity" \
		--entitlements scripts/bundle/nodbar.entitlements "$app"
	codesign --verify --deep --strict "$app"
	ditto -c -k --keepParent "$app" dist/notarize.zip
	# notarytool exits 0 on a rejection. Stapling then fails, since there is no ticket.
	xcrun notarytool submit dist/notarize.zip --keychain-profile "$profile" --wait
	rm dist/notarize.zip
	xcrun stapler staple "$app"
	spctl --assess --type execute "$app"
	ditto -c -k --keepParent "$app" "dist/$zip"
else
	echo "release: NODBAR_SIGN_IDENTITY is not set: the app is signed ad hoc, and Gatekeeper will stop a downloaded copy" >&2
fi

cd dist
sum="shasum -a 256"
if command -v sha256sum >/dev/null; then sum=sha256sum; fi
$sum "$zip" "nodbar-$version"-linux-*.tar.gz >SHA256SUMS
read -r sha256 _ <SHA256SUMS

# The cask removes no hooks: Homebrew runs its "uninstall" on each upgrade too.
cat >nodbar.rb <<CASK
cask "nodbar" do
  version "$version"
  sha256 "$sha256"

  url "$url/nodbar-#{version}-macos.zip"
  name "nodbar"
  desc "Menu-bar status and approvals for AI coding agents"
  homepage "${url%%/releases/*}"

  depends_on macos: :monterey

  app "nodbar.app"
  binary "#{appdir}/nodbar.app/Contents/MacOS/nodbar"

  uninstall quit: "app.nodbar"

  zap trash: [
    "~/Library/LaunchAgents/app.nodbar.plist",
    "~/Library/Preferences/app.nodbar.plist",
  ]

  caveats "Run 'nodbar uninstall' before removing the app, to take its hooks out of your agents' settings."
end
CASK
echo dist/SHA256SUMS
echo dist/nodbar.rb
