package bodies_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/bodies"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/tests/testbed/bucketbed"
)

// patient is a timeout that a busy machine does not reach.
const patient = time.Minute

func TestMain(m *testing.M) {
	for _, variable := range bucketbed.Env {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func newKeeper(t *testing.T, timeout time.Duration) *bodies.Keeper {
	keeper := bodies.New("test", timeout)
	t.Cleanup(func() { require.NoError(t, keeper.Close()) })
	return keeper
}

func write(t *testing.T, url string, texts ...string) (stored []bodies.Stored) {
	keeper := newKeeper(t, patient)
	var objects []bodies.Object
	for _, text := range texts {
		pointer := keeper.NewPointer(url)
		objects = append(objects, bodies.Object{Pointer: pointer, Data: []byte(text)})
		stored = append(stored, bodies.Stored{Pointer: pointer, Size: int64(len(text)), Digest: identity.DigestOf([]byte(text))})
	}
	_, err := keeper.Write(t.Context(), objects)
	require.NoError(t, err)
	return stored
}

// onClouds runs a test with each cloud's SDK.
func onClouds(t *testing.T, test func(t *testing.T, bucket *bucketbed.Bucket, url string)) {
	t.Parallel()
	for name, url := range map[string]func(*bucketbed.Bucket) string{"S3": (*bucketbed.Bucket).S3URL, "Azure": (*bucketbed.Bucket).AzureURL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bucket := bucketbed.New(t)
			test(t, bucket, url(bucket))
		})
	}
}

func TestEachBadObjectHasItsOwnProblem(t *testing.T) {
	onClouds(t, func(t *testing.T, bucket *bucketbed.Bucket, url string) {
		stored := write(t, url, "lost", "short", "long", "altered", "forbidden", "archived", "fine")
		bucket.Set(bucket.KeyOf("lost"), nil)
		bucket.Set(bucket.KeyOf("short"), []byte("sho"))
		bucket.Set(bucket.KeyOf("long"), []byte("longer"))
		bucket.Set(bucket.KeyOf("altered"), []byte("ALTERED"))
		bucket.FailKey(bucket.KeyOf("forbidden"), bucketbed.Forbidden)
		bucket.FailKey(bucket.KeyOf("archived"), bucketbed.Archived)

		read, err := newKeeper(t, patient).Read(t.Context(), stored, nil)

		require.NoError(t, err)
		for i, want := range []string{"is not in the bucket", "3 of 5 bytes", "digest", "digest", "answered 403 A", "InvalidObjectState|BlobArchived"} {
			require.Regexp(t, want, read[i].Problem)
			require.Nil(t, read[i].Data)
		}
		require.Equal(t, bodies.Body{Data: []byte("fine")}, read[6])
	})
}

func TestALoneLostObjectIsNoOutageWithoutTheRightToList(t *testing.T) {
	onClouds(t, func(t *testing.T, bucket *bucketbed.Bucket, url string) {
		stored := write(t, url, "lost")
		bucket.Set(bucket.KeyOf("lost"), nil)
		bucket.DenyListing()
		keeper := newKeeper(t, patient)

		read, err := keeper.Read(t.Context(), stored, nil)
		require.NoError(t, err)
		require.Contains(t, read[0].Problem, "403")

		gone, err := keeper.Delete(t.Context(), []bodies.Pointer{stored[0].Pointer})
		require.NoError(t, err)
		require.Len(t, gone, 1)
		require.Empty(t, bucket.Keys(), "nothing is left from finding that out")
	})
}

func TestAFaultOfTheWholeBucketBlamesNoBody(t *testing.T) {
	for name, test := range map[string]struct {
		fail    func(*bucketbed.Bucket)
		timeout time.Duration
		cause   string
	}{
		"gone":        {func(b *bucketbed.Bucket) { b.Fail(bucketbed.NoBucket) }, patient, "404"},
		"forbidden":   {func(b *bucketbed.Bucket) { b.Fail(bucketbed.Forbidden) }, patient, "403"},
		"hung":        {func(b *bucketbed.Bucket) { b.Fail(bucketbed.Hang) }, 100 * time.Millisecond, "did not answer in time"},
		"unreachable": {(*bucketbed.Bucket).Close, 100 * time.Millisecond, "refused|in time"},
	} {
		t.Run(name, func(t *testing.T) {
			onClouds(t, func(t *testing.T, bucket *bucketbed.Bucket, url string) {
				stored, keeper := write(t, url, "one", "two"), newKeeper(t, test.timeout)
				test.fail(bucket)

				_, readErr := keeper.Read(t.Context(), stored, nil)
				_, writeErr := keeper.Write(t.Context(), []bodies.Object{{Pointer: keeper.NewPointer(url), Data: []byte("three")}})
				gone, deleteErr := keeper.Delete(t.Context(), []bodies.Pointer{stored[0].Pointer})

				for _, err := range []error{readErr, writeErr, deleteErr} {
					require.ErrorIs(t, err, bodies.ErrAway)
					require.Regexp(t, test.cause, err.Error())
					require.NotContains(t, err.Error(), "http://")
				}
				require.Empty(t, gone, "an object that may still exist is not called deleted")
			})
		})
	}
}

func TestOneHungObjectStopsNoOther(t *testing.T) {
	t.Parallel()
	bucket := bucketbed.New(t)
	stored := write(t, bucket.S3URL(), "hung", "fine")
	bucket.FailKey(bucket.KeyOf("hung"), bucketbed.Hang)

	read, err := newKeeper(t, 3*time.Second).Read(t.Context(), stored, nil)

	require.NoError(t, err)
	require.Contains(t, read[0].Problem, "did not answer in time")
	require.Equal(t, "fine", string(read[1].Data))
}

func TestObjectsOfABatchAreWrittenTogether(t *testing.T) {
	t.Parallel()
	const together = 8
	bucket := bucketbed.New(t)
	// No write is answered until all have arrived.
	var arrived sync.WaitGroup
	arrived.Add(together)
	bucket.AfterPut(func() {
		arrived.Done()
		arrived.Wait()
	})
	var texts []string
	for i := range together {
		texts = append(texts, fmt.Sprint(i))
	}
	write(t, bucket.S3URL(), texts...)
	require.Len(t, bucket.Keys(), together)
}

func TestFolder(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "bodies")
	stored := write(t, "file://"+dir+"?create_dir=true", "private")
	files, err := filepath.Glob(dir + "/*")
	require.NoError(t, err)
	info, err := os.Stat(files[0])
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
	keeper := newKeeper(t, patient)

	require.NoError(t, os.Rename(dir, dir+".unmounted"))
	_, err = keeper.Read(t.Context(), stored, nil)
	require.ErrorIs(t, err, bodies.ErrAway)
	gone, _ := keeper.Delete(t.Context(), []bodies.Pointer{stored[0].Pointer})
	require.Empty(t, gone)

	require.NoError(t, os.Rename(dir+".unmounted", dir))
	read, err := keeper.Read(t.Context(), stored, nil)
	require.NoError(t, err)
	require.Equal(t, "private", string(read[0].Data))

	require.NoError(t, os.Truncate(files[0], 0))
	read, err = keeper.Read(t.Context(), stored, nil)
	require.NoError(t, err)
	require.Contains(t, read[0].Problem, "0 of 7 bytes")
}

func TestCheckURL(t *testing.T) {
	for url, problem := range map[string]string{
		"s3://name?region=eu-west-1": "", "azblob://name": "", "file:///var/bodies": "",
		"gs://name": "gs:// is not supported", "S4://name": "not supported", "s3://": "needs a name", "file://": "needs a path",
		"s3://name?regoin=eu-west-1": "regoin", "azblob://name?protokoll=http": "protokoll", "s3://key:secret@name": "credentials",
	} {
		if err := bodies.CheckURL(url); problem == "" {
			require.NoError(t, err, url)
		} else {
			require.ErrorContains(t, err, problem, url)
		}
	}
}
