.PHONY: ark-fixtures

# Rewrites the test data of package arkserde with Ark and ark-serde themselves.
ark-fixtures:
	cd persist/codec/arkserde/internal/fixtures && go run .
