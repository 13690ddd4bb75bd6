module github.com/cairn-ecs/cairn/bench

go 1.26.0

require (
	github.com/cairn-ecs/cairn v0.0.0
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/mlange-42/ark v0.8.0
	github.com/mlange-42/ark-serde v0.3.2
	github.com/yohamta/donburi v1.15.7
)

require (
	github.com/coder/websocket v1.8.15 // indirect
	github.com/goccy/go-json v0.10.6 // indirect
	github.com/golang-jwt/jwt/v5 v5.3.1 // indirect
	github.com/josharian/intern v1.0.0 // indirect
	github.com/mailru/easyjson v0.9.2 // indirect
	github.com/valyala/bytebufferpool v1.0.0 // indirect
)

replace github.com/cairn-ecs/cairn => ../
