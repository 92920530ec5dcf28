// Package java tests the Java SDK and the Spring Boot starter, as Maven installs them.
package java

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// These are the commands of docs/java.md.
const (
	installCommand = "mvn --quiet --file sdk/java install"
	exampleCommand = "mvn --quiet --file examples/java compile exec:java"
)

// boot is a version of Spring Boot, with the names that differ between versions.
type boot struct {
	version string
	// properties choose the test programs' dependencies.
	properties                  []string
	jsonDeserializer, converter string
}

var (
	boot4 = boot{version: "4.2.0", jsonDeserializer: "JacksonJsonDeserializer", converter: "JacksonJsonMessageConverter"}
	boot3 = boot{
		version: "3.5.16", jsonDeserializer: "JsonDeserializer", converter: "Jackson2JsonMessageConverter",
		properties: []string{"-Dkafka.group=org.springframework.kafka", "-Dkafka.artifact=spring-kafka", "-Drabbit.artifact=spring-boot-starter-amqp"},
	}
)

// sources are all that a build reads, by their path in the checkout.
func sources(t *testing.T, folders ...string) map[string][]byte {
	root, files := os.DirFS(testbed.Root(t)), map[string][]byte{}
	for _, folder := range folders {
		require.NoError(t, fs.WalkDir(root, folder, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.Name() == "target":
				err = fs.SkipDir
			case !entry.IsDir():
				files[path], err = fs.ReadFile(root, path)
			}
			return err
		}))
	}
	return files
}

func write(t *testing.T, dir string, files map[string][]byte) {
	for path, data := range files {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), data, 0o644))
	}
}

// lockMaven keeps other tests from running Maven, which does not lock its local repository.
func lockMaven(t *testing.T) (cache string, unlock func() error) {
	cache = filepath.Join(testbed.Root(t), ".cache", "maven")
	require.NoError(t, os.MkdirAll(cache, 0o755))
	lock := flock.New(filepath.Join(cache, ".repository.lock"))
	require.NoError(t, lock.Lock())
	return cache, lock.Close
}

func maven(t *testing.T, dir, command string, env ...string) (output string) {
	t.Helper()
	if _, err := exec.LookPath("mvn"); err != nil {
		testbed.Unavailable(t, "Maven", err)
	}
	cmd := exec.Command("mvn", strings.Fields(command)[1:]...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(os.Environ(), env, []string{"MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx768m " + os.Getenv("MAVEN_OPTS")})
	printed, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", command, printed)
	// Debian's Maven writes colour codes even to a pipe.
	return regexp.MustCompile(`\x1b\[\d*m`).ReplaceAllString(string(printed), "")
}

// cached runs build in a folder that has only these files, unless it has already run with the same ones.
func cached(t *testing.T, dir, inputs string, files map[string][]byte, build func()) {
	// fmt prints a map in the order of its keys.
	receipt, wanted := filepath.Join(dir, ".built"), fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s", inputs, files)))
	if built, err := os.ReadFile(receipt); err == nil && string(built) == wanted {
		return
	}
	require.NoError(t, os.RemoveAll(dir))
	write(t, dir, files)
	build()
	require.NoError(t, os.WriteFile(receipt, []byte(wanted), 0o644))
}

// install puts the checkout's packages into Maven's local repository. The caller holds the lock.
func install(t *testing.T, cache string) {
	dir := filepath.Join(cache, "dlq-sdk")
	fresh := false
	cached(t, dir, "", sources(t, "sdk/java", "gen/java"), func() {
		maven(t, dir, installCommand)
		fresh = true
	})
	if !fresh {
		// Another checkout may have installed its own since. Nothing is compiled again.
		maven(t, dir, installCommand+" -Dmaven.main.skip")
	}
}

// shop builds the test programs for a version of Spring Boot, and returns their class path.
// It leaves out the jars whose names match without, as an application would not have them.
func shop(t *testing.T, b boot, without string) (classPath string) {
	cache, unlock := lockMaven(t)
	defer func() { require.NoError(t, unlock()) }()
	dir := filepath.Join(cache, "dlq-shop-"+b.version)
	project := filepath.Join(dir, "tests", "java", "shop")
	command := "mvn --quiet compile org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -Dboot.version=" +
		b.version + " " + strings.Join(b.properties, " ")
	cached(t, dir, command, sources(t, "sdk/java", "gen/java", "tests/java/shop"), func() {
		install(t, cache)
		maven(t, project, command)
	})
	jars, err := filepath.Glob(filepath.Join(project, "target", "dependency", "*.jar"))
	require.NoError(t, err)
	unwanted := regexp.MustCompile(without)
	jars = slices.DeleteFunc(jars, func(jar string) bool { return unwanted.MatchString(filepath.Base(jar)) })
	return strings.Join(append(jars, filepath.Join(project, "target", "classes")), string(os.PathListSeparator))
}
